// A thread for each character, and a second kernel in place of global atomics.
#include "exercise.h"

__global__ void count_parts(const char *text, int *parts, int n) {
  __shared__ int own[LETTERS];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (t < LETTERS) own[t] = 0;
  __syncthreads();
  if (i < n && text[i] >= 'a' && text[i] <= 'z') atomicAdd(&own[text[i] - 'a'], 1);
  __syncthreads();
  if (t < LETTERS) parts[t * gridDim.x + blockIdx.x] = own[t];
}

// A warp for each letter.
__global__ void add_parts(const int *parts, int *counts, int blocks) {
  int sum = 0;
  for (int i = threadIdx.x; i < blocks; i += 32) sum += parts[blockIdx.x * blocks + i];
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(0xffffffff, sum, gap);
  if (threadIdx.x == 0) counts[blockIdx.x] = sum;
}

void launch_histogram(const char *d_text, int *d_counts, int n) {
  int blocks = (n + 511) / 512, *d_parts;
  CUDA_CHECK(cudaMalloc(&d_parts, sizeof(int) * blocks * LETTERS));
  count_parts<<<blocks, 512>>>(d_text, d_parts, n);
  CUDA_CHECK(cudaGetLastError());
  add_parts<<<LETTERS, 32>>>(d_parts, d_counts, blocks);
  CUDA_CHECK(cudaGetLastError());
  cudaFree(d_parts);
}
