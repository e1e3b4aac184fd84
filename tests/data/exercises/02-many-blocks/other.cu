// Right: each thread adds two elements, one from each half of the arrays.
#include "exercise.h"

__global__ void add_two(const float *a, const float *b, float *sum, int half, int n) {
  int i = threadIdx.x + blockDim.x * blockIdx.x;
  if (i >= half) return;
  sum[i] = a[i] + b[i];
  if (i + half < n) sum[i + half] = a[i + half] + b[i + half];
}

void launch_add(const float *d_a, const float *d_b, float *d_sum, int n) {
  int half = (n + 1) / 2;
  add_two<<<half / 1024 + 1, 1024>>>(d_a, d_b, d_sum, half, n);
}
