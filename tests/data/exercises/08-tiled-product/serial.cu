// One thread does it all.
#include "exercise.h"

__global__ void product(const float *a, const float *b, float *c, int rows,
                        int columns, int depth) {
  for (int row = 0; row < rows; row++)
    for (int col = 0; col < columns; col++) {
      float sum = 0;
      for (int k = 0; k < depth; k++) sum += a[row * depth + k] * b[k * columns + col];
      c[row * columns + col] = sum;
    }
}

void launch_product(const float *d_a, const float *d_b, float *d_c, int rows,
                    int columns, int depth) {
  product<<<1, 1>>>(d_a, d_b, d_c, rows, columns, depth);
}
