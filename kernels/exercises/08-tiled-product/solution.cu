#include "exercise.h"

#define TILE 16

// a is rows x depth, b is depth x columns, and c is rows x columns.
__global__ void product(const float *a, const float *b, float *c, int rows,
                        int columns, int depth) {
  __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y;
  int col = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;

  float sum = 0;
  for (int start = 0; start < depth; start += TILE) {
    // A place outside the matrix holds 0, which adds nothing to a sum.
    bool in_a = row < rows && start + x < depth;
    bool in_b = start + y < depth && col < columns;
    a_tile[y][x] = in_a ? a[row * depth + start + x] : 0;
    b_tile[y][x] = in_b ? b[(start + y) * columns + col] : 0;
    __syncthreads();  // both tiles are full
    for (int k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();  // no thread still reads them
  }
  if (row < rows && col < columns) c[row * columns + col] = sum;
}

void launch_product(const float *d_a, const float *d_b, float *d_c, int rows,
                    int columns, int depth) {
  dim3 grid((columns + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
  product<<<grid, dim3(TILE, TILE)>>>(d_a, d_b, d_c, rows, columns, depth);
}
