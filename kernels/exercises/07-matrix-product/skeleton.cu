#include "exercise.h"

__global__ void product(const float *a, const float *b, float *c, int rows,
                        int columns, int depth) {
  // TODO: work out this thread's element of c, from a row of a and a column
  // of b.
}

// a is rows x depth, b is depth x columns, and c is rows x columns.
void launch_product(const float *d_a, const float *d_b, float *d_c, int rows,
                    int columns, int depth) {
  // TODO: launch product with a thread for each element of c.
}
