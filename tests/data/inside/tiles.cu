// Multiplies two square matrices, a tile at a time.
#include <stdlib.h>
#include "workbench.h"

constexpr int TILE = 16;

__global__ void product(const float *a, const float *b, float *c, int n) {
  __shared__ float As[TILE][TILE], Bs[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
  float sum = 0;
  for (int t = 0; t < n / TILE; t++) {
    int k = t * TILE;
    As[ty][tx] = row < n && k + tx < n ? a[row * n + k + tx] : 0;
    Bs[ty][tx] = col < n && k + ty < n ? b[(k + ty) * n + col] : 0;
    __syncthreads();
    for (int j = 0; j < TILE; j++) sum += As[ty][j] * Bs[j][tx];
    __syncthreads();
  }
  if (row < n && col < n) c[row * n + col] = sum;
}

int main() {
  int n = wb::param("n", 40), bytes = n * n * sizeof(float);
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
  int blocks = (n + TILE - 1) / TILE;
  product<<<dim3(blocks, blocks), dim3(TILE, TILE)>>>(d_a, d_b, d_c, n);
  cudaMemcpy(c, d_c, bytes, cudaMemcpyDeviceToHost);
  return wb::check("c", c, want, n * n) > 0;
}
