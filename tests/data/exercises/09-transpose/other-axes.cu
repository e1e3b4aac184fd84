// A thread for each element, in a tile whose columns are permuted and not padded.
#include "exercise.h"

__global__ void transpose(const float *in, float *out, int rows, int columns) {
  __shared__ float tile[32 * 32];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.x * 32 + y, col = blockIdx.y * 32 + x;
  if (row < rows && col < columns) tile[x * 32 + (x ^ y)] = in[row * columns + col];
  __syncthreads();
  row = blockIdx.x * 32 + x, col = blockIdx.y * 32 + y;
  if (row < rows && col < columns) out[col * rows + row] = tile[y * 32 + (x ^ y)];
}

void launch_transpose(const float *d_in, float *d_out, int rows, int columns) {
  dim3 grid((rows + 31) / 32, (columns + 31) / 32);
  transpose<<<grid, dim3(32, 32)>>>(d_in, d_out, rows, columns);
}
