// A grid-stride loop, shuffles in every warp, and a second launch in place of atomics.
#include "exercise.h"

__device__ int warp_sum(int value) {
  for (int bit = 1; bit < 32; bit *= 2) value += __shfl_xor_sync(0xffffffff, value, bit);
  return value;
}

__global__ void add_up(const int *in, int *sums, int n) {
  __shared__ int of_warp[4];
  int t = threadIdx.x, value = 0;
  for (int i = blockIdx.x * 128 + t; i < n; i += gridDim.x * 128) value += in[i];
  value = warp_sum(value);
  if (t % 32 == 0) of_warp[t / 32] = value;
  __syncthreads();
  if (t == 0) sums[blockIdx.x] = of_warp[0] + of_warp[1] + of_warp[2] + of_warp[3];
}

void launch_sum(const int *d_in, int *d_sum, int n) {
  int *d_parts;
  CUDA_CHECK(cudaMalloc(&d_parts, 64 * sizeof(int)));
  add_up<<<64, 128>>>(d_in, d_parts, n);
  CUDA_CHECK(cudaGetLastError());
  add_up<<<1, 128>>>(d_parts, d_sum, 64);
  CUDA_CHECK(cudaGetLastError());
  cudaFree(d_parts);
}
