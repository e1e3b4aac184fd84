// No tile, so the stores run down the columns.
#include "exercise.h"

__global__ void transpose(const float *in, float *out, int rows, int columns) {
  int col = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
  if (row < rows && col < columns) out[col * rows + row] = in[row * columns + col];
}

void launch_transpose(const float *d_in, float *d_out, int rows, int columns) {
  dim3 grid((columns + 15) / 16, (rows + 15) / 16);
  transpose<<<grid, dim3(16, 16)>>>(d_in, d_out, rows, columns);
}
