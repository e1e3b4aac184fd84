#include "exercise.h"

#define TILE 16

// a is rows x depth, b is depth x columns, and c is rows x columns.
__global__ void product(const float *a, const float *b, float *c, int rows,
                        int columns, int depth) {
  // For each pair of tiles along the depth: copy both into shared memory, and
  // add their products to this thread's sum. Then store the sum in c.
}

void launch_product(const float *d_a, const float *d_b, float *d_c, int rows,
                    int columns, int depth) {
  // Launch a block of TILE x TILE threads for each tile of c.
  product<<<1, dim3(TILE, TILE)>>>(d_a, d_b, d_c, rows, columns, depth);
}
