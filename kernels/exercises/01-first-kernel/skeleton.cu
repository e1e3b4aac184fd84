#include "exercise.h"

// The kernel. It runs on the device, once in every thread.
__global__ void store_numbers(int *numbers) {
  // TODO: store this thread's number in the element that has that index.
}

// This runs on the host. d_numbers points to n ints in device memory.
void launch_store_numbers(int *d_numbers, int n) {
  // TODO: launch store_numbers with one block of n threads.
}
