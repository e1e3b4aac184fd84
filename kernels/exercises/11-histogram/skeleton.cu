#include "exercise.h"

// counts has LETTERS elements, one for each of 'a' to 'z'.
__global__ void histogram(const char *text, int *counts, int n) {
  // Count the block's share of the text into a histogram in shared memory.
  // Then add that histogram to counts.
}

void launch_histogram(const char *d_text, int *d_counts, int n) {
  // Choose how many blocks share the text.
  histogram<<<1, 256>>>(d_text, d_counts, n);
}
