#include "exercise.h"

// The kernel. It runs on the device, once in every thread.
__global__ void store_numbers(int *numbers) {
  int i = threadIdx.x;
  numbers[i] = i;
}

// This runs on the host. d_numbers points to n ints in device memory.
void launch_store_numbers(int *d_numbers, int n) {
  store_numbers<<<1, n>>>(d_numbers);
}
