#include "exercise.h"
__global__ void keep(const int *in, int *out, int *count, int n, int limit) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && in[i] > limit) out[atomicAdd(count, 1)] = in[i];
}
void launch_compaction(const int *d_in, int *d_out, int *d_count, int n,
                       int limit) {
  CUDA_CHECK(cudaMemset(d_count, 0, 4));
  keep<<<(n+255)/256, 256>>>(d_in, d_out, d_count, n, limit);
}
