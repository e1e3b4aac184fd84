// The product c = a * b of two matrices with n rows and n columns.
#pragma once
#include "matrices.h"

inline void add_multiple(float *sums, float factor, const float *row, int n) {
  for (int col = 0; col < n; col++) sums[col] += factor * row[col];
}

struct SquareProduct {
  int n;
  size_t bytes;
  float *a, *b;  // the inputs
  float *c;      // for the GPU's output
  float *want;   // the CPU's output

  SquareProduct(int size, unsigned seed) : n(size) {
    bytes = size_t(n) * n * sizeof(float);
    a = random_matrix(n, n, seed, 0);
    b = random_matrix(n, n, seed, 1);
    c = host_array<float>(size_t(n) * n);
    want = host_array<float>(size_t(n) * n);
    for (int row = 0; row < n; row++)
      for (int k = 0; k < n; k++)
        add_multiple(want + row * n, a[row * n + k], b + k * n, n);
  }
};
