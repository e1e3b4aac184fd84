#include "exercise.h"

// Paste your scan from exercise 13 here: its kernels, and launch_scan.

__global__ void mark(const int *in, int *flags, int n, int limit) {
  // Store 1 for a reading above the limit, and 0 for any other.
}

// kept is the scan of the flags.
__global__ void scatter(const int *in, const int *kept, int *out, int *count,
                        int n, int limit) {
  // Copy each reading above the limit to its place in out. One thread also
  // stores how many there are in *count.
}

void launch_compaction(const int *d_in, int *d_out, int *d_count, int n,
                       int limit) {
  int blocks = (n + 255) / 256;
  int *d_flags, *d_kept;
  CUDA_CHECK(cudaMalloc(&d_flags, sizeof(int) * n));
  CUDA_CHECK(cudaMalloc(&d_kept, sizeof(int) * n));

  // Launch mark and check that launch. Then scan d_flags into d_kept.

  scatter<<<blocks, 256>>>(d_in, d_kept, d_out, d_count, n, limit);
  CUDA_CHECK(cudaGetLastError());

  CUDA_CHECK(cudaDeviceSynchronize());
  cudaFree(d_flags);
  cudaFree(d_kept);
}
