// Creates a fluid on the GPU, and moves it a few time steps.
#include "sph.h"

__device__ Particle *d_particles;

__global__ void release(Particle *particles, int n, unsigned seed) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) create(particles[i], seed, i);
}

__global__ void update(int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) fall(d_particles[i]);
}

int main() {
  int steps = wb::param("steps", 3);
  Sph sph(wb::param("n", 20000), wb::param("seed", 1), 1, steps);
  Particle *particles = host_array<Particle>(sph.n);
  size_t bytes = sph.n * sizeof(Particle);
  CUDA_CHECK(cudaMalloc(&d_particles, bytes));

  release<<<sph.blocks(sph.n), 256>>>(d_particles, sph.n, sph.fluid.seed);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());
  printf("released %lld particles\n", sph.n);
  for (int t = 0; t < steps; t++) {
    update<<<sph.blocks(sph.n), 256>>>(sph.n);
    CUDA_CHECK(cudaGetLastError());
  }
  CUDA_CHECK(cudaDeviceSynchronize());
  CUDA_CHECK(cudaMemcpy(particles, d_particles, bytes, cudaMemcpyDeviceToHost));

  sph.read_probes(particles);
  wb::check("heights", sph.heights, sph.want, sph.probes);
  cudaFree(d_particles);
}
