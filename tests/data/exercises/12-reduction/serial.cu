// One thread does it all.
#include "exercise.h"

__global__ void add_up(const int *in, int *sum, int n) {
  int total = 0;
  for (int i = 0; i < n; i++) total += in[i];
  *sum = total;
}

void launch_sum(const int *d_in, int *d_sum, int n) {
  add_up<<<1, 1>>>(d_in, d_sum, n);
}
