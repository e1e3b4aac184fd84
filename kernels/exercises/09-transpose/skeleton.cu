#include "exercise.h"

#define TILE 32

// in is rows x columns, and out is columns x rows.
__global__ void transpose(const float *in, float *out, int rows, int columns) {
  // Copy one tile of in into shared memory, along its rows. Then write the
  // tile's columns into out, along the rows of out.
}

void launch_transpose(const float *d_in, float *d_out, int rows, int columns) {
  // Launch a block for each tile of the input.
  transpose<<<1, dim3(TILE, TILE)>>>(d_in, d_out, rows, columns);
}
