// Must fail: one thread does it all.
#include "exercise.h"

__global__ void add(const float *a, const float *b, float *sum, int n) {
  for (int i = 0; i < n; i++) sum[i] = a[i] + b[i];
}

void launch_add(const float *d_a, const float *d_b, float *d_sum, int n) {
  add<<<1, 1>>>(d_a, d_b, d_sum, n);
}
