// Lets heat spread along many metal rods, and finds how warm the middle of
// each becomes. One thread follows one rod.
#include "rods.h"

// `#pragma unroll` has the compiler write out each pass of the next loop.
__global__ void spread(const float *heat, float *middle, int n, int steps) {
  int rod = blockIdx.x * blockDim.x + threadIdx.x;
  if (rod >= n) return;
  float t[CELLS];
#pragma unroll
  for (int c = 0; c < CELLS; c++) t[c] = heat[c * n + rod];
  for (int step = 0; step < steps; step++) {
#pragma unroll
    for (int c = 1; c < CELLS - 1; c++)
      t[c] = blend(t[c - 1], t[c], t[c + 1]);
  }
  middle[rod] = t[CELLS / 2];
}

int main() {
  Rods rods(wb::param("n", 20000), wb::param("steps", 20),
            wb::param("seed", 1));
  float *d_heat, *d_middle;
  CUDA_CHECK(cudaMalloc(&d_heat, rods.bytes));
  CUDA_CHECK(cudaMalloc(&d_middle, rods.n * sizeof(float)));
  CUDA_CHECK(cudaMemcpy(d_heat, rods.heat, rods.bytes, cudaMemcpyHostToDevice));

  cudaFuncAttributes kernel;
  CUDA_CHECK(cudaFuncGetAttributes(&kernel, spread));
  wb::report("registers", kernel.numRegs);
  wb::report("largest-block", kernel.maxThreadsPerBlock);
  int block = wb::param("block", 256);
  if (block > kernel.maxThreadsPerBlock) block = kernel.maxThreadsPerBlock;
  int grid = (rods.n + block - 1) / block;
  spread<<<grid, block>>>(d_heat, d_middle, rods.n, rods.steps);
  CUDA_CHECK(cudaGetLastError());

  CUDA_CHECK(cudaMemcpy(rods.middle, d_middle, rods.n * sizeof(float),
                        cudaMemcpyDeviceToHost));
  wb::check("middle", rods.middle, rods.want, rods.n);
  cudaFree(d_heat), cudaFree(d_middle);
}
