// Right: a flat grid over the elements of c, and sums taken from the far end.
#include "exercise.h"

__global__ void product(const float *a, const float *b, float *c, int rows,
                        int columns, int depth) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= rows * columns) return;
  const float *across = a + i / columns * depth, *down = b + i % columns;
  float sum = 0;
  for (int k = depth - 1; k >= 0; k--) sum = fmaf(across[k], down[k * columns], sum);
  c[i] = sum;
}

// a is rows x depth, b is depth x columns, and c is rows x columns.
void launch_product(const float *d_a, const float *d_b, float *d_c, int rows,
                    int columns, int depth) {
  product<<<(rows * columns + 127) / 128, 128>>>(d_a, d_b, d_c, rows, columns, depth);
}
