// Right: each block takes one stretch of the array, and its threads step through that.
#include "exercise.h"

__global__ void scale(float *values, float factor, int n) {
  int share = (n + gridDim.x - 1) / gridDim.x;
  int start = blockIdx.x * share, end = min(start + share, n);
  for (int i = start + threadIdx.x; i < end; i += blockDim.x) values[i] = factor * values[i];
}
