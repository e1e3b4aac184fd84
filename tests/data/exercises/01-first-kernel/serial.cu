// Must fail: one thread does it all.
#include "exercise.h"

__global__ void store_numbers(int *numbers, int n) {
  for (int i = 0; i < n; i++) numbers[i] = i;
}

void launch_store_numbers(int *d_numbers, int n) {
  store_numbers<<<1, 1>>>(d_numbers, n);
}
