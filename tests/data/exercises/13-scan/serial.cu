// One thread does it all.
#include "exercise.h"

__global__ void scan(const int *in, int *out, int n) {
  for (int i = 0, total = 0; i < n; i++) out[i] = total += in[i];
}

void launch_scan(const int *d_in, int *d_out, int n) {
  scan<<<1, 1>>>(d_in, d_out, n);
}
