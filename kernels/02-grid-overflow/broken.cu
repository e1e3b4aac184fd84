// Adds two long vectors, and times the kernel.
#include "timing.h"
#include "vectors.h"

__global__ void add(const float *a, const float *b, float *c, int n) {
  int tile = blockIdx.y * gridDim.x + blockIdx.x;
  size_t i = (size_t)tile * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

int main() {
  Vectors v(wb::param("n", 1 << 26), wb::param("seed", 1));
  float *a = host_array<float>(v.n), *b = host_array<float>(v.n);
  float *c = host_array<float>(v.n), *d_a, *d_b, *d_c;
  v.fill(a, b);
  CUDA_CHECK(cudaMalloc(&d_a, v.bytes));
  CUDA_CHECK(cudaMalloc(&d_b, v.bytes));
  CUDA_CHECK(cudaMalloc(&d_c, v.bytes));
  CUDA_CHECK(cudaMemcpy(d_a, a, v.bytes, cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaMemcpy(d_b, b, v.bytes, cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaMemset(d_c, 0, v.bytes));
  cudaFuncAttributes about;  // Asking loads the kernel, so loading is not timed.
  CUDA_CHECK(cudaFuncGetAttributes(&about, add));

  int block = wb::param("block", 1024), blocks = (v.n + block - 1) / block;
  int columns = wb::param("columns", 1);
  dim3 grid(columns, (blocks + columns - 1) / columns);
  Laps laps(1);
  laps.mark();
  add<<<grid, block>>>(d_a, d_b, d_c, v.n);
  laps.mark();
  double us = laps.us(0);
  printf("added %d numbers in %.1f us\n", v.n, us);
  wb::report("timed", us, "us");
  CUDA_CHECK(cudaMemcpy(c, d_c, v.bytes, cudaMemcpyDeviceToHost));

  wb::check("c", c, v.want, v.n, v.zeros);
  cudaFree(d_a), cudaFree(d_b), cudaFree(d_c);
}
