// Multiplies two square matrices, with a thread for each element.
#include "workbench.h"

__global__ void product(const float *a, const float *b, float *c, int n) {
  int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n || col >= n) return;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[col * n + k];
  c[row * n + col] = sum;
}

int main() {
  int n = wb::param("n", 24), bytes = n * n * sizeof(float);
  float *a = new float[n * n], *b = new float[n * n];
  float *c = new float[n * n], *want = new float[n * n]();
  for (int i = 0; i < n * n; i++) a[i] = 1 + i % 7, b[i] = 1 + i % 5;
  for (int row = 0; row < n; row++)
    for (int k = 0; k < n; k++)
      for (int col = 0; col < n; col++) want[row * n + col] += a[row * n + k] * b[k * n + col];

  float *d_a, *d_b, *d_c;
  cudaMalloc(&d_a, bytes);
  cudaMalloc(&d_b, bytes);
  cudaMalloc(&d_c, bytes);
  cudaMemcpy(d_a, a, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(d_b, b, bytes, cudaMemcpyHostToDevice);
  product<<<dim3((n + 15) / 16, (n + 15) / 16), dim3(16, 16)>>>(d_a, d_b, d_c, n);
  cudaMemcpy(c, d_c, bytes, cudaMemcpyDeviceToHost);
  return wb::check("c", c, want, n * n) > 0;
}
