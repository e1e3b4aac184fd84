// One thread does it all.
#include "exercise.h"

__global__ void keep(const int *in, int *out, int *count, int n, int limit) {
  int kept = 0;
  for (int i = 0; i < n; i++)
    if (in[i] > limit) out[kept++] = in[i];
  *count = kept;
}

void launch_compaction(const int *d_in, int *d_out, int *d_count, int n,
                       int limit) {
  keep<<<1, 1>>>(d_in, d_out, d_count, n, limit);
}
