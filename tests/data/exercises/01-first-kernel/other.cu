// Right: always the largest block, with a guard, and filled from the far end.
#include "exercise.h"

__global__ void count_down(int *numbers, int n) {
  int i = n - 1 - (int)threadIdx.x;
  if (i >= 0) numbers[i] = i;
}

void launch_store_numbers(int *d_numbers, int n) {
  count_down<<<1, 1024>>>(d_numbers, n);
}
