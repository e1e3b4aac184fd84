// A thread for each element, and no tiles.
#include "exercise.h"

__global__ void product(const float *a, const float *b, float *c, int rows,
                        int columns, int depth) {
  int col = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
  if (row >= rows || col >= columns) return;
  float sum = 0;
  for (int k = 0; k < depth; k++) sum += a[row * depth + k] * b[k * columns + col];
  c[row * columns + col] = sum;
}

void launch_product(const float *d_a, const float *d_b, float *d_c, int rows,
                    int columns, int depth) {
  dim3 grid((columns + 15) / 16, (rows + 15) / 16);
  product<<<grid, dim3(16, 16)>>>(d_a, d_b, d_c, rows, columns, depth);
}
