// Lets a cloud of particles cool, step by step.
#include "gas.h"

__global__ void cool(Particle *particles, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) particles[i].heat = cooled(particles[i].heat);
}

int main() {
  Gas gas(wb::param("n", 3000000), wb::param("steps", 8), wb::param("seed", 1));
  Particle *host = gas.particles, *d_particles;
  size_t bytes = gas.n * sizeof *host;
  CUDA_CHECK(cudaMalloc(&d_particles, bytes));
  CUDA_CHECK(cudaMemcpy(d_particles, host, bytes, cudaMemcpyHostToDevice));

  for (int t = 0; t < gas.steps; t++) {
    cool<<<(gas.n + 255) / 256, 256>>>(d_particles, gas.n);
    CUDA_CHECK(cudaGetLastError());
  }

  CUDA_CHECK(cudaMemcpy(host, d_particles, bytes, cudaMemcpyDeviceToHost));
  for (int i = 0; i < gas.n; i++) gas.heat[i] = gas.particles[i].heat;
  wb::check("heat", gas.heat, gas.want, gas.n);
  cudaFree(d_particles);
}
