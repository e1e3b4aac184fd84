// A disk of dust: particles in orbit around a star of mass 1 at the origin.
#pragma once
#include <math.h>

#include "scenario.h"

constexpr float DT = 0.05f, PI = 3.14159265f;

// Aligned like a float4, so that one instruction loads or stores it.
struct alignas(16) Particle {
  float x, y, vx, vy;
};

// The dust starts as a cloud on one side of the star, moving anticlockwise.
__host__ __device__ inline void create(Particle &particle, unsigned seed,
                                       unsigned id) {
  float r = 1 + uniform(seed, 0, id);
  float angle = 0.1f + 2.5f * uniform(seed, 1, id);
  float speed = (0.85f + 0.1f * uniform(seed, 2, id)) / sqrtf(r);
  float c = cosf(angle), s = sinf(angle);
  Particle p = {r * c, r * s, -speed * s, speed * c};
  particle = p;
}

// One time step: coast for half of it, feel the star, coast again.
__host__ __device__ inline void leapfrog(Particle &particle) {
  Particle p = particle;
  p.x += DT / 2 * p.vx;
  p.y += DT / 2 * p.vy;
  float r2 = p.x * p.x + p.y * p.y, pull = DT / (r2 * sqrtf(r2));
  p.vx -= pull * p.x;
  p.vy -= pull * p.y;
  p.x += DT / 2 * p.vx;
  p.y += DT / 2 * p.vy;
  particle = p;
}

inline Particle *create_cloud(int n, unsigned seed) {
  Particle *particles = host_array<Particle>(n);
  for (int i = 0; i < n; i++) create(particles[i], seed, i);
  return particles;
}

// Sample k of `samples`, spread evenly from the first particle to the last.
__host__ __device__ inline int sampled(int k, int samples, int n) {
  return samples > 1 ? (long long)k * (n - 1) / (samples - 1) : 0;
}

// The CPU follows up to 2,000 of the particles, and keeps their x.
struct Disk {
  int n, steps, samples;
  unsigned seed;
  size_t bytes;  // of all the particles
  float *x;      // for the GPU's results
  float *start, *want;

  Disk(int particles, int steps_to_take, unsigned seed_to_use)
      : n(particles), steps(steps_to_take), seed(seed_to_use) {
    samples = n < 2000 ? n : 2000;
    bytes = n * sizeof(Particle);
    x = host_array<float>(samples);
    start = host_array<float>(samples);
    want = host_array<float>(samples);
    for (int k = 0; k < samples; k++) {
      Particle p;
      create(p, seed, sampled(k, samples, n));
      start[k] = p.x;
      for (int t = 0; t < steps; t++) leapfrog(p);
      want[k] = p.x;
    }
  }

  void sample(const Particle *particles) {
    for (int k = 0; k < samples; k++)
      x[k] = particles[sampled(k, samples, n)].x;
  }
};
