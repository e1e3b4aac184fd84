// One thread does it all.
#include "exercise.h"

__constant__ float filter[WIDTH];

__global__ void convolve(const float *in, float *out, int n) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < WIDTH; k++) {
      int from = i - RADIUS + k;
      if (from >= 0 && from < n) sum += filter[k] * in[from];
    }
    out[i] = sum;
  }
}

void launch_convolution(const float *d_in, float *d_out, int n,
                        const float *weights) {
  CUDA_CHECK(cudaMemcpyToSymbol(filter, weights, WIDTH * sizeof(float)));
  convolve<<<1, 1>>>(d_in, d_out, n);
}
