// A cloud of gas particles that cool towards the air around them.
#pragma once
#include "scenario.h"

struct Particle {
  float x, y, z, vx, vy, vz, mass, heat;
};

__host__ __device__ inline float cooled(float heat) {
  return 0.75f * heat + 5;
}

struct Gas {
  int n, steps;
  Particle *particles;
  float *heat;  // for the result
  float *want;  // each particle's heat after all the steps, from the CPU

  Gas(int count, int step_count, unsigned seed) : n(count), steps(step_count) {
    particles = host_array<Particle>(n);
    heat = host_array<float>(n);
    want = host_array<float>(n);
    for (int i = 0; i < n; i++) {
      particles[i].mass = 1;
      want[i] = particles[i].heat = 100 + 900 * uniform(seed, 0, i);
      for (int t = 0; t < steps; t++) want[i] = cooled(want[i]);
    }
  }
};
