// The disk, counted into cells: LAYERS x RINGS x SECTORS, flattened.
// Sector 0 begins at the x axis, and the numbers rise anticlockwise.
#pragma once
#include "disk.h"

constexpr int LAYERS = 2, RINGS = 8, SECTORS = 16;
constexpr int CELLS = LAYERS * RINGS * SECTORS;
constexpr float RING_WIDTH = 0.125f, SECTOR_ANGLE = 2 * PI / SECTORS;

// Where the sectors of particle i's layer and ring begin. The first and
// last rings take in everything nearer and farther.
__host__ __device__ inline int ring_start(float x, float y, int i) {
  int ring = (int)((sqrtf(x * x + y * y) - 1) / RING_WIDTH);
  ring = ring < 0 ? 0 : ring < RINGS ? ring : RINGS - 1;
  return (i % LAYERS * RINGS + ring) * SECTORS;
}

__host__ __device__ inline int cell_of(float x, float y, int i) {
  float turned = atan2f(-y, -x) + PI;
  return ring_start(x, y, i) + (int)(turned / SECTOR_ANGLE) % SECTORS;
}

struct Census {
  int n, steps;
  size_t bytes;  // of all the particles
  Particle *particles;
  int *want_cells;  // steps x CELLS: the counts before each step
  int *want_met;    // for each particle, its cell's counts added up

  Census(int count, int steps_to_take, unsigned seed)
      : n(count), steps(steps_to_take), bytes(count * sizeof(Particle)) {
    particles = host_array<Particle>(n);
    want_cells = host_array<int>(steps * CELLS);
    want_met = host_array<int>(n);
    int *paths = host_array<int>((size_t)n * steps);
    unsigned id = 0;
    for (int i = 0; i < n; i++) {
      int *path = paths + (size_t)i * steps;
      do create(particles[i], seed, id++);
      while (!follow(particles[i], i, path));
      for (int t = 0; t < steps; t++) want_cells[t * CELLS + path[t]]++;
    }
    for (int i = 0; i < n; i++)
      for (int t = 0; t < steps; t++)
        want_met[i] += want_cells[t * CELLS + paths[(size_t)i * steps + t]];
    free(paths);
  }

  // Notes the cells that a particle visits. It refuses one that grazes a
  // border, where rounding could send the CPU and the GPU different ways.
  bool follow(Particle p, int i, int *path) {
    for (int t = 0; t < steps; t++, leapfrog(p)) {
      if (grazes(atan2f(p.y, p.x), SECTOR_ANGLE)) return false;
      if (grazes(sqrtf(p.x * p.x + p.y * p.y), RING_WIDTH)) return false;
      path[t] = cell_of(p.x, p.y, i);
    }
    return true;
  }

  static bool grazes(float place, float width) {
    return fabsf(place - width * roundf(place / width)) < 3e-4f;
  }
};

inline int total_of(const int *cells) {
  int total = 0;
  for (int c = 0; c < CELLS; c++) total += cells[c];
  return total;
}
