#include "exercise.h"

__global__ void add(const float *a, const float *b, float *sum, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) sum[i] = a[i] + b[i];
}

// Each of the three arrays has n floats, and lies in device memory.
void launch_add(const float *d_a, const float *d_b, float *d_sum, int n) {
  int threads = 256;
  int blocks = (n + threads - 1) / threads;
  add<<<blocks, threads>>>(d_a, d_b, d_sum, n);
}
