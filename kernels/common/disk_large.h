// A disk that is made and sampled on the GPU, so that its size costs the
// host nothing, and the memory bandwidth to hold its kernel against.
#pragma once
#include "disk.h"
#include "timing.h"

__global__ void create_all(Particle *particles, int n, unsigned seed) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) create(particles[i], seed, i);
}

__global__ void gather(const Particle *particles, int n, float *x,
                       int samples) {
  int k = blockIdx.x * blockDim.x + threadIdx.x;
  if (k < samples) x[k] = particles[sampled(k, samples, n)].x;
}

inline void create_on_gpu(Disk &disk, Particle *d_particles) {
  create_all<<<(disk.n + 255) / 256, 256>>>(d_particles, disk.n, disk.seed);
  CUDA_CHECK(cudaGetLastError());
}

inline void sample_on_gpu(Disk &disk, const Particle *d_particles) {
  float *d_x;
  size_t bytes = disk.samples * sizeof(float);
  CUDA_CHECK(cudaMalloc(&d_x, bytes));
  gather<<<(disk.samples + 255) / 256, 256>>>(d_particles, disk.n, d_x,
                                              disk.samples);
  CUDA_CHECK(cudaMemcpy(disk.x, d_x, bytes, cudaMemcpyDeviceToHost));
  cudaFree(d_x);
}

// GB/s of a copy within the GPU, bytes read plus bytes written: the mean
// of four, after one to warm up.
inline double copy_bandwidth(const Particle *d_particles, size_t bytes) {
  Particle *d_copy;
  CUDA_CHECK(cudaMalloc(&d_copy, bytes));
  Laps laps(1);
  for (int k = 0; k <= 4; k++) {
    cudaMemcpyAsync(d_copy, d_particles, bytes, cudaMemcpyDeviceToDevice);
    if (k == 0 || k == 4) laps.mark();
  }
  double rate = laps.gb_per_s(0, 4 * 2.0 * bytes);
  cudaFree(d_copy);
  return rate;
}

// Each lap read and wrote every particle once.
inline void report_bandwidth(Laps &laps, size_t bytes, double roof) {
  int count = laps.marks - 1;
  double mean = 0;
  for (int lap = 0; lap < count; lap++) {
    double rate = laps.gb_per_s(lap, 2.0 * bytes);
    wb::report("bandwidth", rate, "GB/s");
    mean += rate / count;
  }
  wb::report("roof", roof, "GB/s");
  if (roof > 0)
    printf("kernel %.0f GB/s, plain copy %.0f GB/s: %.1f%%\n", mean, roof,
           100 * mean / roof);
}
