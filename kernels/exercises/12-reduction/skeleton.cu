#include "exercise.h"

#define BLOCK 256

__global__ void add_up(const int *in, int *sum, int n) {
  // Add the block's elements in a tree: in shared memory until 32 sums are
  // left, and then with shuffles. One thread adds the result to *sum.
}

void launch_sum(const int *d_in, int *d_sum, int n) {
  // Launch enough blocks for n elements.
  add_up<<<1, BLOCK>>>(d_in, d_sum, n);
}
