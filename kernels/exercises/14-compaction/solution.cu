#include "exercise.h"

#define BLOCK 256

// The scan of exercise 13 comes first, unchanged.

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
  scan_blocks<<<blocks, BLOCK>>>(d_in, d_out, d_totals, n);
  CUDA_CHECK(cudaGetLastError());

  if (blocks > 1) {
    launch_scan(d_totals, d_totals, blocks);  // the same task, but smaller
    add_earlier<<<blocks, BLOCK>>>(d_out, d_totals, n);
    CUDA_CHECK(cudaGetLastError());
  }
  CUDA_CHECK(cudaDeviceSynchronize());
  cudaFree(d_totals);
}

__global__ void mark(const int *in, int *flags, int n, int limit) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) flags[i] = in[i] > limit ? 1 : 0;
}

// kept is the scan of the flags: how many of in[0] to in[i] are kept.
__global__ void scatter(const int *in, const int *kept, int *out, int *count,
                        int n, int limit) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && in[i] > limit) out[kept[i] - 1] = in[i];
  if (i == n - 1) *count = kept[i];
}

void launch_compaction(const int *d_in, int *d_out, int *d_count, int n,
                       int limit) {
  int blocks = (n + BLOCK - 1) / BLOCK;
  int *d_flags, *d_kept;
  CUDA_CHECK(cudaMalloc(&d_flags, sizeof(int) * n));
  CUDA_CHECK(cudaMalloc(&d_kept, sizeof(int) * n));

  mark<<<blocks, BLOCK>>>(d_in, d_flags, n, limit);
  CUDA_CHECK(cudaGetLastError());
  launch_scan(d_flags, d_kept, n);
  scatter<<<blocks, BLOCK>>>(d_in, d_kept, d_out, d_count, n, limit);
  CUDA_CHECK(cudaGetLastError());

  CUDA_CHECK(cudaDeviceSynchronize());
  cudaFree(d_flags);
  cudaFree(d_kept);
}
