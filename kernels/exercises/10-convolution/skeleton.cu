#include "exercise.h"

#define BLOCK 256

// Declare the filter here, in constant memory. RADIUS and WIDTH come from
// exercise.h.

__global__ void convolve(const float *in, float *out, int n) {
  // Copy the block's part of in, with its halo, into shared memory. Then
  // compute this thread's element of out from that copy.
}

void launch_convolution(const float *d_in, float *d_out, int n,
                        const float *weights) {
  // Copy the weights into the filter, and launch enough blocks for n elements.
  convolve<<<1, BLOCK>>>(d_in, d_out, n);
}
