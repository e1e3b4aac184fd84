// Must fail: one thread does it all.
#include "exercise.h"

__global__ void product(const float *a, const float *b, float *c, int rows,
                        int columns, int depth) {
  for (int row = 0; row < rows; row++)
    for (int column = 0; column < columns; column++) {
      float sum = 0;
      for (int k = 0; k < depth; k++) sum += a[row * depth + k] * b[k * columns + column];
      c[row * columns + column] = sum;
    }
}

// a is rows x depth, b is depth x columns, and c is rows x columns.
void launch_product(const float *d_a, const float *d_b, float *d_c, int rows,
                    int columns, int depth) {
  product<<<1, 1>>>(d_a, d_b, d_c, rows, columns, depth);
}
