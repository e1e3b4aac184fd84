// A launch over the whole array for each doubling step.
#include "exercise.h"

__global__ void step(const int *from, int *to, int n, int gap) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) to[i] = from[i] + (i >= gap ? from[i - gap] : 0);
}

void launch_scan(const int *d_in, int *d_out, int n) {
  int blocks = (n + 255) / 256, *d_spare;
  CUDA_CHECK(cudaMalloc(&d_spare, sizeof(int) * n));
  const int *from = d_in;
  for (int gap = 1; gap == 1 || gap < n; gap *= 4) {
    step<<<blocks, 256>>>(from, d_spare, n, gap);
    step<<<blocks, 256>>>(d_spare, d_out, n, 2 * gap);
    CUDA_CHECK(cudaGetLastError());
    from = d_out;
  }
  cudaFree(d_spare);
}
