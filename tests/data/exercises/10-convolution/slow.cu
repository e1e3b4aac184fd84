// No tile, so each input is loaded once for every weight.
#include "exercise.h"

__constant__ float filter[WIDTH];

__global__ void convolve(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
  for (int k = 0; k < WIDTH; k++) {
    int from = i - RADIUS + k;
    if (from >= 0 && from < n) sum += filter[k] * in[from];
  }
  out[i] = sum;
}

void launch_convolution(const float *d_in, float *d_out, int n,
                        const float *weights) {
  CUDA_CHECK(cudaMemcpyToSymbol(filter, weights, WIDTH * sizeof(float)));
  convolve<<<(n + 255) / 256, 256>>>(d_in, d_out, n);
}
