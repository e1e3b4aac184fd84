// Turns a matrix's rows into columns, one tile of 32 x 32 at a time.
#include "matrices.h"

__global__ void transpose(const float *in, float *out, int n) {
  __shared__ float tile[32][32];
  int left = blockIdx.x * 32, top = blockIdx.y * 32, x = threadIdx.x;
  for (int y = threadIdx.y; y < 32; y += 8)
    if (top + y < n && left + x < n)
      tile[y][x] = in[(top + y) * n + left + x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += 8)
    if (left + y < n && top + x < n)
      out[(left + y) * n + top + x] = tile[x][y];
}

int main() {
  Transpose t(wb::param("n", 2048), wb::param("seed", 1));
  float *d_in, *d_out;
  CUDA_CHECK(cudaMalloc(&d_in, t.bytes));
  CUDA_CHECK(cudaMalloc(&d_out, t.bytes));
  CUDA_CHECK(cudaMemcpy(d_in, t.in, t.bytes, cudaMemcpyHostToDevice));

  int tiles = (t.n + 31) / 32, repeats = wb::param("repeats", 20);
  for (int repeat = 0; repeat < repeats; repeat++) {
    transpose<<<dim3(tiles, tiles), dim3(32, 8)>>>(d_in, d_out, t.n);
    CUDA_CHECK(cudaGetLastError());
  }

  CUDA_CHECK(cudaMemcpy(t.out, d_out, t.bytes, cudaMemcpyDeviceToHost));
  wb::check("out", t.out, t.want, t.n * t.n);
  cudaFree(d_in);
  cudaFree(d_out);
}
