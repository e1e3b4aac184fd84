// Metal rods, each cut into cells, in which heat spreads from cell to cell.
#pragma once
#include "scenario.h"

const int CELLS = 80;

// A cell's next temperature, from its own and its two neighbours'.
__host__ __device__ inline float blend(float left, float self, float right) {
  return 0.5f * self + 0.25f * (left + right);
}

// Cell c of rod r is element c * n + r. The two end cells never change.
struct Rods {
  int n, steps, count;
  size_t bytes;
  float *heat;    // every cell's temperature at the start
  float *middle;  // for the result: each rod's middle cell at the end
  float *want;    // the same, from the CPU

  Rods(int rods, int steps_to_take, unsigned seed)
      : n(rods), steps(steps_to_take), count(rods * CELLS),
        bytes(count * sizeof(float)) {
    heat = host_array<float>(count);
    middle = host_array<float>(n);
    for (int i = 0; i < count; i++) heat[i] = 20 + 80 * uniform(seed, 0, i);
    float *t = host_copy(heat, count);
    for (int step = 0; step < steps; step++)
      for (int i = n; i < count - n; i++)
        t[i] = blend(t[i - n], t[i], t[i + n]);
    want = t + CELLS / 2 * n;
  }
};
