#include "exercise.h"

__global__ void add(const float *a, const float *b, float *sum, int n) {
  // TODO: work out this thread's global index. If it is inside the arrays,
  // add that element of a and of b, and store the result in sum.
}

// Each of the three arrays has n floats, and lies in device memory.
void launch_add(const float *d_a, const float *d_b, float *d_sum, int n) {
  // TODO: launch add with enough blocks of 256 threads for n elements.
}
