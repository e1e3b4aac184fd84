#include "exercise.h"

// The kernel is complete. Both of its arrays must lie in device memory.
__global__ void to_fahrenheit(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] * 1.8f + 32;
}

// celsius and fahrenheit each have n floats, and lie in the host's memory.
void convert(const float *celsius, float *fahrenheit, int n) {
  // TODO 1: allocate two arrays in device memory, for the input and the result.
  // TODO 2: copy celsius to the device.
  // TODO 3: launch to_fahrenheit, with a thread for each element.
  // TODO 4: check the launch, and wait for the kernel.
  // TODO 5: copy the result back into fahrenheit.
  // TODO 6: free the two arrays in device memory.
}
