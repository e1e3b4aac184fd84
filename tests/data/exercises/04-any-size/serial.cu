// Must fail: one thread does it all.
#include "exercise.h"

__global__ void scale(float *values, float factor, int n) {
  if (blockIdx.x > 0 || threadIdx.x > 0) return;
  for (int i = 0; i < n; i++) values[i] *= factor;
}
