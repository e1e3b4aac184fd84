// Fills a table with two rows: a + b, and a + a.
#include "vectors.h"

__global__ void add(const float *a, const float *b, float *c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

int main() {
  Vectors v(wb::param("n", 1100), wb::param("seed", 1));
  float *a = host_array<float>(v.n), *b = host_array<float>(v.n);
  float *table = host_array<float>(2 * v.n), *d_a, *d_b, *d_table;
  v.fill(a, b);
  CUDA_CHECK(cudaMalloc(&d_a, v.bytes));
  CUDA_CHECK(cudaMalloc(&d_b, v.bytes));
  CUDA_CHECK(cudaMalloc(&d_table, 2 * v.bytes));
  CUDA_CHECK(cudaMemcpy(d_a, a, v.bytes, cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaMemcpy(d_b, b, v.bytes, cudaMemcpyHostToDevice));

  int grid = (v.n + 255) / 256;
  add<<<grid, 256>>>(d_a, d_a, d_table + v.n, v.n);
  CUDA_CHECK(cudaGetLastError());
  add<<<grid, 256>>>(d_a, d_b, d_table, v.n);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());
  CUDA_CHECK(cudaMemcpy(table, d_table, 2 * v.bytes, cudaMemcpyDeviceToHost));

  for (int i = 0; i < v.n; i++) a[i] += a[i];
  wb::check("sums", table, v.want, v.n);
  wb::check("doubles", table + v.n, a, v.n);
  cudaFree(d_a), cudaFree(d_b), cudaFree(d_table);
}
