#include "exercise.h"

// counts has LETTERS elements, one for each of 'a' to 'z'.
__global__ void histogram(const char *text, int *counts, int n) {
  __shared__ int own[LETTERS];
  int t = threadIdx.x;
  if (t < LETTERS) own[t] = 0;
  __syncthreads();  // every bin is 0

  int stride = gridDim.x * blockDim.x;
  for (int i = blockIdx.x * blockDim.x + t; i < n; i += stride) {
    int bin = text[i] - 'a';
    if (bin >= 0 && bin < LETTERS) atomicAdd(&own[bin], 1);
  }
  __syncthreads();  // the whole block has finished counting

  if (t < LETTERS) atomicAdd(&counts[t], own[t]);
}

void launch_histogram(const char *d_text, int *d_counts, int n) {
  // With a fixed grid, a longer text needs no more global atomics.
  histogram<<<256, 256>>>(d_text, d_counts, n);
}
