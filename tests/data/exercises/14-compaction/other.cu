// No array of flags: each block counts its part, and votes give the places within it.
#include "exercise.h"

__global__ void count_parts(const int *in, int *counts, int n, int limit) {
  int i = blockIdx.x * 256 + threadIdx.x;
  int kept = __syncthreads_count(i < n && in[i] > limit);
  if (threadIdx.x == 0) counts[blockIdx.x] = kept;
}

__global__ void counts_to_starts(int *counts, int *count, int blocks) {
  int start = 0;
  for (int b = 0; b < blocks; b++) {
    int own = counts[b];
    counts[b] = start;
    start += own;
  }
  *count = start;
}

__global__ void place(const int *in, const int *starts, int *out, int n, int limit) {
  __shared__ int of_warp[8];
  int i = blockIdx.x * 256 + threadIdx.x, warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  bool keep = i < n && in[i] > limit;
  unsigned votes = __ballot_sync(0xffffffff, keep);
  if (lane == 0) of_warp[warp] = __popc(votes);
  __syncthreads();
  int at = starts[blockIdx.x] + __popc(votes & ((1u << lane) - 1));
  for (int w = 0; w < warp; w++) at += of_warp[w];
  if (keep) out[at] = in[i];
}

void launch_compaction(const int *d_in, int *d_out, int *d_count, int n,
                       int limit) {
  int blocks = (n + 255) / 256, *d_counts;
  CUDA_CHECK(cudaMalloc(&d_counts, sizeof(int) * blocks));
  count_parts<<<blocks, 256>>>(d_in, d_counts, n, limit);
  counts_to_starts<<<1, 1>>>(d_counts, d_count, blocks);
  place<<<blocks, 256>>>(d_in, d_counts, d_out, n, limit);
  CUDA_CHECK(cudaGetLastError());
  cudaFree(d_counts);
}
