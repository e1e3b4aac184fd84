// Vector addition: c = a + b, held against the CPU's sums.
#pragma once
#include "scenario.h"

struct Vectors {
  int n;
  unsigned seed;
  size_t bytes;  // of one vector
  float *want;   // a + b, from the CPU
  float *zeros;  // c before any kernel has run

  Vectors(int length, unsigned seed_to_use)
      : n(length), seed(seed_to_use), bytes(length * sizeof(float)) {
    want = host_array<float>(n);
    zeros = host_array<float>(n);
  }

  // The values repeat, so that long vectors are quick to make. The period
  // is a prime, which no block or grid size divides.
  void fill(float *a, float *b) {
    int period = n < 10007 ? n : 10007;
    for (int i = 0; i < period; i++) {
      a[i] = 1 + 99 * uniform(seed, 0, i);
      b[i] = 1 + 99 * uniform(seed, 1, i);
      want[i] = a[i] + b[i];
    }
    for (int i = period; i < n; i += period) {
      size_t part = (n - i < period ? n - i : period) * sizeof(float);
      memcpy(a + i, a, part);
      memcpy(b + i, b, part);
      memcpy(want + i, want, part);
    }
  }
};
