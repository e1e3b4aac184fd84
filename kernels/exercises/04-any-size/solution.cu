#include "exercise.h"

// exercise.h launches this kernel, with a grid that may be far smaller than n.
__global__ void scale(float *values, float factor, int n) {
  int stride = gridDim.x * blockDim.x;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
    values[i] *= factor;
}
