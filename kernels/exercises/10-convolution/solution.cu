#include "exercise.h"

#define BLOCK 256

__constant__ float filter[WIDTH];

__global__ void convolve(const float *in, float *out, int n) {
  // tile[j] holds in[first - RADIUS + j], or 0 where the signal has ended.
  __shared__ float tile[BLOCK + 2 * RADIUS];
  int first = blockIdx.x * BLOCK, t = threadIdx.x;
  for (int j = t; j < BLOCK + 2 * RADIUS; j += BLOCK) {
    int from = first - RADIUS + j;
    tile[j] = from >= 0 && from < n ? in[from] : 0;
  }
  __syncthreads();

  float sum = 0;
  for (int k = 0; k < WIDTH; k++) sum += filter[k] * tile[t + k];
  if (first + t < n) out[first + t] = sum;
}

void launch_convolution(const float *d_in, float *d_out, int n,
                        const float *weights) {
  CUDA_CHECK(cudaMemcpyToSymbol(filter, weights, WIDTH * sizeof(float)));
  convolve<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(d_in, d_out, n);
}
