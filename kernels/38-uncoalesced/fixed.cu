// Multiplies two matrices, with one thread for each element of the result.
#include "matrices.h"

__global__ void multiply(const float *a, const float *b, float *c, int n) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= n || column >= n) return;
  float sum = 0;
  for (int k = 0; k < DEPTH; k++)
    sum += a[row * DEPTH + k] * b[k * n + column];
  c[row * n + column] = sum;
}

int main() {
  Product p(wb::param("n", 2048), wb::param("seed", 1));
  float *d_a, *d_b, *d_c;
  CUDA_CHECK(cudaMalloc(&d_a, p.input_bytes));
  CUDA_CHECK(cudaMalloc(&d_b, p.input_bytes));
  CUDA_CHECK(cudaMalloc(&d_c, p.output_bytes));
  CUDA_CHECK(cudaMemcpy(d_a, p.a, p.input_bytes, cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaMemcpy(d_b, p.b, p.input_bytes, cudaMemcpyHostToDevice));

  int blocks = (p.n + 31) / 32;
  multiply<<<dim3(blocks, blocks), dim3(32, 32)>>>(d_a, d_b, d_c, p.n);
  CUDA_CHECK(cudaGetLastError());

  CUDA_CHECK(cudaMemcpy(p.c, d_c, p.output_bytes, cudaMemcpyDeviceToHost));
  wb::check("c", p.c, p.want, p.n * p.n);
  cudaFree(d_a);
  cudaFree(d_b);
  cudaFree(d_c);
}
