// Tiles of 32 x 32, with four elements of c for each thread.
#include "exercise.h"

__global__ void product(const float *a, const float *b, float *c, int rows,
                        int columns, int depth) {
  __shared__ float left[32][32], right[32][32];
  int x = threadIdx.x, top = blockIdx.y * 32, col = blockIdx.x * 32 + x;
  float sums[4] = {0, 0, 0, 0};
  for (int start = 0; start < depth; start += 32) {
    int width = min(32, depth - start);
    for (int y = threadIdx.y; y < 32; y += 8) {
      if (top + y < rows && x < width) left[y][x] = a[(top + y) * depth + start + x];
      if (y < width && col < columns) right[y][x] = b[(start + y) * columns + col];
    }
    __syncthreads();
    for (int part = 0; part < 4; part++) {
      int y = threadIdx.y + 8 * part;
      if (top + y < rows && col < columns)
        for (int k = 0; k < width; k++) sums[part] += left[y][k] * right[k][x];
    }
    __syncthreads();
  }
  for (int part = 0; part < 4; part++) {
    int row = top + threadIdx.y + 8 * part;
    if (row < rows && col < columns) c[row * columns + col] = sums[part];
  }
}

void launch_product(const float *d_a, const float *d_b, float *d_c, int rows,
                    int columns, int depth) {
  dim3 grid((columns + 31) / 32, (rows + 31) / 32);
  product<<<grid, dim3(32, 8)>>>(d_a, d_b, d_c, rows, columns, depth);
}
