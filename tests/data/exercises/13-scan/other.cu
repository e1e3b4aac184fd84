// Sums each part first, and scans it last, with shuffles. One thread scans the parts' sums.
#include "exercise.h"

__device__ int warp_scan(int value) {
  for (int gap = 1; gap < 32; gap *= 2) {
    int earlier = __shfl_up_sync(0xffffffff, value, gap);
    if (threadIdx.x % 32 >= gap) value += earlier;
  }
  return value;
}

__device__ int block_scan(int value) {
  __shared__ int of_warp[8];
  int warp = threadIdx.x / 32;
  value = warp_scan(value);
  if (threadIdx.x % 32 == 31) of_warp[warp] = value;
  __syncthreads();
  for (int w = 0; w < warp; w++) value += of_warp[w];
  return value;
}

__global__ void sum_parts(const int *in, int *sums, int n) {
  int i = blockIdx.x * 256 + threadIdx.x, value = block_scan(i < n ? in[i] : 0);
  if (threadIdx.x == 255) sums[blockIdx.x] = value;
}

__global__ void sums_to_starts(int *sums, int blocks) {
  for (int b = 0, start = 0; b < blocks; b++) {
    int own = sums[b];
    sums[b] = start;
    start += own;
  }
}

__global__ void scan_parts(const int *in, int *out, const int *starts, int n) {
  int i = blockIdx.x * 256 + threadIdx.x, value = block_scan(i < n ? in[i] : 0);
  if (i < n) out[i] = starts[blockIdx.x] + value;
}

void launch_scan(const int *d_in, int *d_out, int n) {
  int blocks = (n + 255) / 256, *d_sums;
  CUDA_CHECK(cudaMalloc(&d_sums, sizeof(int) * blocks));
  sum_parts<<<blocks, 256>>>(d_in, d_sums, n);
  sums_to_starts<<<1, 1>>>(d_sums, blocks);
  scan_parts<<<blocks, 256>>>(d_in, d_out, d_sums, n);
  CUDA_CHECK(cudaGetLastError());
  cudaFree(d_sums);
}
