#include "exercise.h"

// The kernel is complete. Both of its arrays must lie in device memory.
__global__ void to_fahrenheit(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] * 1.8f + 32;
}

// celsius and fahrenheit each have n floats, and lie in the host's memory.
void convert(const float *celsius, float *fahrenheit, int n) {
  size_t bytes = n * sizeof(float);
  float *d_in, *d_out;
  CUDA_CHECK(cudaMalloc(&d_in, bytes));
  CUDA_CHECK(cudaMalloc(&d_out, bytes));
  CUDA_CHECK(cudaMemcpy(d_in, celsius, bytes, cudaMemcpyHostToDevice));

  to_fahrenheit<<<(n + 255) / 256, 256>>>(d_in, d_out, n);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());

  CUDA_CHECK(cudaMemcpy(fahrenheit, d_out, bytes, cudaMemcpyDeviceToHost));
  CUDA_CHECK(cudaFree(d_in));
  CUDA_CHECK(cudaFree(d_out));
}
