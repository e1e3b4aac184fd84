// A global atomic for each element.
#include "exercise.h"

__global__ void add_up(const int *in, int *sum, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(sum, in[i]);
}

void launch_sum(const int *d_in, int *d_sum, int n) {
  add_up<<<(n + 255) / 256, 256>>>(d_in, d_sum, n);
}
