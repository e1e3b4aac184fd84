// One thread does it all.
#include "exercise.h"

__global__ void histogram(const char *text, int *counts, int n) {
  for (int i = 0; i < n; i++)
    if (text[i] >= 'a' && text[i] <= 'z') counts[text[i] - 'a']++;
}

void launch_histogram(const char *d_text, int *d_counts, int n) {
  histogram<<<1, 1>>>(d_text, d_counts, n);
}
