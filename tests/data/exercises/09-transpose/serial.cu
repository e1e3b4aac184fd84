// One thread does it all.
#include "exercise.h"

__global__ void transpose(const float *in, float *out, int rows, int columns) {
  for (int row = 0; row < rows; row++)
    for (int col = 0; col < columns; col++) out[col * rows + row] = in[row * columns + col];
}

void launch_transpose(const float *d_in, float *d_out, int rows, int columns) {
  transpose<<<1, 1>>>(d_in, d_out, rows, columns);
}
