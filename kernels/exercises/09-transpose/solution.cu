#include "exercise.h"

#define TILE 32

// in is rows x columns, and out is columns x rows.
__global__ void transpose(const float *in, float *out, int rows, int columns) {
  // The spare column makes each row start one bank later than the row above.
  __shared__ float tile[TILE][TILE + 1];
  int left = blockIdx.x * TILE, top = blockIdx.y * TILE, x = threadIdx.x;

  for (int y = threadIdx.y; y < TILE; y += blockDim.y)
    if (top + y < rows && left + x < columns)
      tile[y][x] = in[(top + y) * columns + left + x];
  __syncthreads();

  // In out, the tile starts at row `left` and column `top`.
  for (int y = threadIdx.y; y < TILE; y += blockDim.y)
    if (left + y < columns && top + x < rows)
      out[(left + y) * rows + top + x] = tile[x][y];
}

void launch_transpose(const float *d_in, float *d_out, int rows, int columns) {
  // Each thread moves four elements, which saves arithmetic on indexes.
  dim3 grid((columns + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
  transpose<<<grid, dim3(TILE, TILE / 4)>>>(d_in, d_out, rows, columns);
}
