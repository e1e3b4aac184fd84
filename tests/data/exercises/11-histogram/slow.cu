// A global atomic for each letter of the text.
#include "exercise.h"

__global__ void histogram(const char *text, int *counts, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && text[i] >= 'a' && text[i] <= 'z') atomicAdd(&counts[text[i] - 'a'], 1);
}

void launch_histogram(const char *d_text, int *d_counts, int n) {
  histogram<<<(n + 255) / 256, 256>>>(d_text, d_counts, n);
}
