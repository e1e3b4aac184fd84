// A fluid as particles (SPH): an array of small structs, one thread each.
#pragma once
#include "scenario.h"

struct alignas(16) Particle {  // 32 bytes
  float x, y, z, density;
  float vx, vy, vz, pressure;
};

// Particle number `id`, as it starts.
__host__ __device__ inline void create(Particle &particle, unsigned seed,
                                       long long id) {
  float u = uniform(seed, 0, (unsigned)id);
  float v = uniform(seed, 1, (unsigned)id);
  Particle p = {u, v, 2 + 8 * v, 1 + u, v, -u, -1 - u, 2 * v};
  particle = p;
}

// One time step, under gravity and the particle's own pressure.
__host__ __device__ inline void fall(Particle &particle) {
  const float dt = 0.05f;
  Particle p = particle;
  p.vz += dt * (p.pressure / p.density - 9.81f);
  p.x += dt * p.vx;
  p.y += dt * p.vy;
  p.z += dt * p.vz;
  particle = p;
}

// A fluid can be too large to copy back, so only the heights of about a
// thousand evenly spaced particles, the probes, are checked.
struct Fluid {
  unsigned seed;
  long long stride;  // 1 updates every particle; the simulator skips some
  long long gap;     // between probes
};

// This thread's particle, in a launch that begins at particle `first`.
__device__ inline long long particle_id(Fluid fluid, long long first) {
  long long thread = blockIdx.x * (long long)blockDim.x + threadIdx.x;
  if (fluid.stride == 1) return first + thread;
  return ((first + fluid.stride - 1) / fluid.stride + thread) * fluid.stride;
}

// Notes a particle's height, if it is a probe.
__host__ __device__ inline void probe(Fluid fluid, long long id, float z,
                                      float *heights) {
  if (id % fluid.gap == 0) heights[id / fluid.gap] = z;
}

struct Sph {
  long long n;
  Fluid fluid;
  int probes;
  size_t probe_bytes;
  float *heights, *want;  // of the probes: from the GPU, from the CPU

  Sph(long long particles, unsigned seed, long long stride, int steps = 1)
      : n(particles) {
    fluid = {seed, stride, stride * (n / stride / 1000 + 1)};
    probes = (n + fluid.gap - 1) / fluid.gap;
    probe_bytes = probes * sizeof(float);
    heights = host_array<float>(probes);
    want = host_array<float>(probes);
    for (int k = 0; k < probes; k++) {
      Particle p;
      create(p, seed, k * fluid.gap);
      for (int t = 0; t < steps; t++) fall(p);
      want[k] = p.z;
    }
  }

  // Enough blocks of 256 threads for `count` particles.
  unsigned blocks(long long count) {
    return ((count + fluid.stride - 1) / fluid.stride + 255) / 256;
  }

  void read_probes(const Particle *particles) {
    for (int k = 0; k < probes; k++) heights[k] = particles[k * fluid.gap].z;
  }
};

// A quarter more particles than this card's memory could hold.
inline long long next_size_up() {
  size_t free_bytes = 0, total_bytes = 0;
  CUDA_CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
  return total_bytes / sizeof(Particle) / 4 * 5;
}
