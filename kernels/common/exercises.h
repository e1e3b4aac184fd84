// Host arrays for exercises 1 to 7. One seed always gives the same values.
#pragma once
#include "scenario.h"

// Random numbers from 0 up to 1. Arrays that are made from one seed differ if
// each has its own `series` number.
inline float *random_floats(int count, unsigned seed, unsigned series) {
  float *array = host_array<float>(count);
  for (int i = 0; i < count; i++) array[i] = uniform(seed, series, i);
  return array;
}

// What an array of results holds at the start. No right result is negative, so
// an element that nothing has written stands out.
inline float *minus_ones(int count) {
  float *array = host_array<float>(count);
  for (int i = 0; i < count; i++) array[i] = -1;
  return array;
}
