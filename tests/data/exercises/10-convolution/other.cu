// Every thread loads one element, and those that loaded the halo compute nothing.
#include "exercise.h"

const int LOADED = 128, COMPUTED = LOADED - 2 * RADIUS;
__constant__ float filter[WIDTH];

__global__ void convolve(const float *in, float *out, int n) {
  __shared__ float tile[LOADED];
  int t = threadIdx.x, i = blockIdx.x * COMPUTED + t - RADIUS;
  tile[t] = i >= 0 && i < n ? in[i] : 0;
  __syncthreads();
  if (t < RADIUS || t >= LOADED - RADIUS || i >= n) return;
  float sum = 0;
  for (int k = -RADIUS; k <= RADIUS; k++) sum += filter[RADIUS + k] * tile[t + k];
  out[i] = sum;
}

void launch_convolution(const float *d_in, float *d_out, int n,
                        const float *weights) {
  CUDA_CHECK(cudaMemcpyToSymbol(filter, weights, WIDTH * sizeof(float)));
  convolve<<<(n + COMPUTED - 1) / COMPUTED, LOADED>>>(d_in, d_out, n);
}
