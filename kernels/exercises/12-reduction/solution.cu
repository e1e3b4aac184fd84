#include "exercise.h"

#define BLOCK 256  // a power of two, and at least 32

__global__ void add_up(const int *in, int *sum, int n) {
  __shared__ int part[BLOCK];
  int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
  part[t] = i < n ? in[i] : 0;
  __syncthreads();

  for (int gap = BLOCK / 2; gap >= 32; gap /= 2) {
    if (t < gap) part[t] += part[t + gap];
    __syncthreads();
  }

  // 32 sums are left, one for each lane of the first warp.
  if (t < 32) {
    int value = part[t];
    for (int gap = 16; gap > 0; gap /= 2)
      value += __shfl_down_sync(0xffffffff, value, gap);
    if (t == 0) atomicAdd(sum, value);
  }
}

void launch_sum(const int *d_in, int *d_sum, int n) {
  add_up<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(d_in, d_sum, n);
}
