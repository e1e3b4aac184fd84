// Right: one device array, converted in place, and the copy back does the waiting.
#include "exercise.h"

__global__ void to_fahrenheit(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] * 1.8f + 32;
}

void convert(const float *celsius, float *fahrenheit, int n) {
  float *d_degrees;
  CUDA_CHECK(cudaMalloc((void **)&d_degrees, n * sizeof *d_degrees));
  CUDA_CHECK(cudaMemcpy(d_degrees, celsius, n * sizeof *celsius, cudaMemcpyDefault));
  to_fahrenheit<<<n / 128 + 1, 128>>>(d_degrees, d_degrees, n);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaMemcpy(fahrenheit, d_degrees, n * sizeof *fahrenheit, cudaMemcpyDefault));
  cudaFree(d_degrees);
}
