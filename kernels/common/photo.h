// A grey photograph, and its histogram: how many pixels have each shade.
#pragma once
#include "scenario.h"

const int SHADES = 256;

struct Photo {
  int n;
  unsigned char *pixels;
  int counts[SHADES] = {};  // for the result
  int want[SHADES] = {};    // from the CPU

  // Dark shades are commoner than light ones.
  Photo(int count, unsigned seed) : n(count) {
    pixels = host_array<unsigned char>(n);
    for (int i = 0; i < n; i++) {
      float light = uniform(seed, 0, i);
      pixels[i] = SHADES * light * light;
      want[pixels[i]]++;
    }
  }
};
