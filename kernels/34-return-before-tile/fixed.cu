// Multiplies two matrices of any size n, tile by tile.
#include "square_matrices.h"

const int TILE = 16;

// An element of a matrix, or 0 for a place outside it.
__device__ float element(const float *matrix, int n, int row, int col) {
  return row < n && col < n ? matrix[row * n + col] : 0;
}

__global__ void multiply(const float *a, const float *b, float *c, int n) {
  __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y;
  int col = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    tile_a[y][x] = element(a, n, row, start + x);
    tile_b[y][x] = element(b, n, start + y, col);
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += tile_a[y][k] * tile_b[k][x];
    __syncthreads();
  }
  if (row < n && col < n) c[row * n + col] = sum;
}

int main() {
  SquareProduct p(wb::param("n", 90), wb::param("seed", 1));
  float *d_a, *d_b, *d_c;
  CUDA_CHECK(cudaMalloc(&d_a, p.bytes));
  CUDA_CHECK(cudaMalloc(&d_b, p.bytes));
  CUDA_CHECK(cudaMalloc(&d_c, p.bytes));
  CUDA_CHECK(cudaMemcpy(d_a, p.a, p.bytes, cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaMemcpy(d_b, p.b, p.bytes, cudaMemcpyHostToDevice));

  int tiles = (p.n + TILE - 1) / TILE;
  multiply<<<dim3(tiles, tiles), dim3(TILE, TILE)>>>(d_a, d_b, d_c, p.n);
  CUDA_CHECK(cudaGetLastError());

  CUDA_CHECK(cudaMemcpy(p.c, d_c, p.bytes, cudaMemcpyDeviceToHost));
  wb::check("c", p.c, p.want, p.n * p.n);
  CUDA_CHECK(cudaFree(d_a));
  CUDA_CHECK(cudaFree(d_b));
  CUDA_CHECK(cudaFree(d_c));
}
