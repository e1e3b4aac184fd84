// Each day's rain at many weather stations, in whole millimetres. The table
// has a row for each station, and a column for each day.
#pragma once
#include "scenario.h"

struct Rainfall {
  int stations, days, count;
  size_t bytes;
  int *rain;              // the input
  int *running, *totals;  // for the GPU's output
  int *want_running;      // from the CPU: the rain up to each day
  int *want_totals;       // from the CPU: all the rain at each station

  // It rains every day, so a sum that misses a day is always wrong.
  Rainfall(int rows, int columns, unsigned seed)
      : stations(rows), days(columns), count(rows * columns) {
    bytes = count * sizeof(int);
    rain = host_array<int>(count);
    running = host_array<int>(count);
    totals = host_array<int>(stations);
    want_running = host_array<int>(count);
    want_totals = host_array<int>(stations);
    for (int i = 0; i < count; i++) {
      rain[i] = 1 + int(20 * uniform(seed, 0, i));
      want_totals[i / days] += rain[i];
      want_running[i] = want_totals[i / days];
    }
  }
};
