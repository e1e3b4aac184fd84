#include "exercise.h"

#define BLOCK 256

// Scans each block's part by itself. in and out may be the same array.
__global__ void scan_blocks(const int *in, int *out, int *totals, int n) {
  __shared__ int part[BLOCK];
  int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
  part[t] = i < n ? in[i] : 0;
  __syncthreads();

  for (int gap = 1; gap < BLOCK; gap *= 2) {
    int earlier = t >= gap ? part[t - gap] : 0;
    __syncthreads();  // every thread has read
    part[t] += earlier;
    __syncthreads();  // every thread has written
  }

  if (i < n) out[i] = part[t];
  if (t == BLOCK - 1) totals[blockIdx.x] = part[t];
}

// totals has been scanned, so totals[b - 1] is the sum of blocks 0 to b - 1.
__global__ void add_earlier(int *out, const int *totals, int n) {
  int i = blockIdx.x * BLOCK + threadIdx.x;
  if (blockIdx.x > 0 && i < n) out[i] += totals[blockIdx.x - 1];
}

void launch_scan(const int *d_in, int *d_out, int n) {
  int blocks = (n + BLOCK - 1) / BLOCK;
  int *d_totals;
  CUDA_CHECK(cudaMalloc(&d_totals, sizeof(int) * blocks));
  if (d_in != d_out) CUDA_CHECK(cudaMemcpy(d_out, d_in, 4 * n, cudaMemcpyDeviceToDevice));
  scan_blocks<<<blocks, BLOCK>>>(d_out, d_out, d_totals, n);
  CUDA_CHECK(cudaGetLastError());

  if (blocks > 1) {
    launch_scan(d_totals, d_totals, blocks);  // the same task, but smaller
    add_earlier<<<blocks, BLOCK>>>(d_out, d_totals, n);
    CUDA_CHECK(cudaGetLastError());
  }
  CUDA_CHECK(cudaDeviceSynchronize());
  cudaFree(d_totals);
}
