#include "exercise.h"

#define BLOCK 256

__global__ void scan_blocks(const int *in, int *out, int *totals, int n) {
  // Scan the block's part of in into out, and store its total in totals.
}

__global__ void add_earlier(int *out, const int *totals, int n) {
  // Add the total of all earlier blocks to each of this block's elements.
}

void launch_scan(const int *d_in, int *d_out, int n) {
  int blocks = (n + BLOCK - 1) / BLOCK;
  int *d_totals;
  CUDA_CHECK(cudaMalloc(&d_totals, sizeof(int) * blocks));
  scan_blocks<<<blocks, BLOCK>>>(d_in, d_out, d_totals, n);
  CUDA_CHECK(cudaGetLastError());

  // Scan the totals, launch add_earlier, and check that launch.

  CUDA_CHECK(cudaDeviceSynchronize());
  cudaFree(d_totals);
}
