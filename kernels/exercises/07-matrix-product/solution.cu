#include "exercise.h"

__global__ void product(const float *a, const float *b, float *c, int rows,
                        int columns, int depth) {
  // x goes with the column, so a warp reads neighbouring elements of b.
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column >= columns || row >= rows) return;

  float sum = 0;
  for (int k = 0; k < depth; k++)
    sum += a[row * depth + k] * b[k * columns + column];
  c[row * columns + column] = sum;
}

// a is rows x depth, b is depth x columns, and c is rows x columns.
void launch_product(const float *d_a, const float *d_b, float *d_c, int rows,
                    int columns, int depth) {
  dim3 threads(16, 16);
  dim3 blocks((columns + 15) / 16, (rows + 15) / 16);
  product<<<blocks, threads>>>(d_a, d_b, d_c, rows, columns, depth);
}
