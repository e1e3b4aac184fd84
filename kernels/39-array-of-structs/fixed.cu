// Lets a cloud of particles cool, step by step.
#include "gas.h"

__global__ void cool(float *heat, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) heat[i] = cooled(heat[i]);
}

int main() {
  Gas gas(wb::param("n", 3000000), wb::param("steps", 8), wb::param("seed", 1));
  for (int i = 0; i < gas.n; i++) gas.heat[i] = gas.particles[i].heat;
  float *host = gas.heat, *d_heat;
  size_t bytes = gas.n * sizeof *host;
  CUDA_CHECK(cudaMalloc(&d_heat, bytes));
  CUDA_CHECK(cudaMemcpy(d_heat, host, bytes, cudaMemcpyHostToDevice));

  for (int t = 0; t < gas.steps; t++) {
    cool<<<(gas.n + 255) / 256, 256>>>(d_heat, gas.n);
    CUDA_CHECK(cudaGetLastError());
  }

  CUDA_CHECK(cudaMemcpy(host, d_heat, bytes, cudaMemcpyDeviceToHost));
  wb::check("heat", gas.heat, gas.want, gas.n);
  cudaFree(d_heat);
}
