#include "exercise.h"

// exercise.h launches this kernel, with a grid that may be far smaller than n.
__global__ void scale(float *values, float factor, int n) {
  // TODO: multiply each of the n values by factor, in a grid-stride loop.
}
