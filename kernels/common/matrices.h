// Matrices of floats. Each is stored row after row, so the element in a row
// and a column is at row * width + column.
#pragma once
#include "scenario.h"

// Small whole numbers, so that their sums are exact in any order.
inline float *random_matrix(int rows, int width, unsigned seed, int series) {
  float *matrix = host_array<float>(size_t(rows) * width);
  for (size_t i = 0; i < size_t(rows) * width; i++)
    matrix[i] = 1 + int(15 * uniform(seed, series, i));
  return matrix;
}

// c = a * b, where a is n x DEPTH, b is DEPTH x n, and c is n x n.
const int DEPTH = 32;

struct Product {
  int n;
  size_t input_bytes, output_bytes;
  float *a, *b, *c, *want;

  Product(int size, unsigned seed) : n(size) {
    input_bytes = size_t(n) * DEPTH * sizeof(float);
    output_bytes = size_t(n) * n * sizeof(float);
    a = random_matrix(n, DEPTH, seed, 0);
    b = random_matrix(DEPTH, n, seed, 1);
    c = host_array<float>(size_t(n) * n);
    want = host_array<float>(size_t(n) * n);
    for (int row = 0; row < n; row++)
      for (int k = 0; k < DEPTH; k++)
        for (int column = 0; column < n; column++)
          want[row * n + column] += a[row * DEPTH + k] * b[k * n + column];
  }
};

// The rows of the n x n matrix `in` become the columns of `out`.
struct Transpose {
  int n;
  size_t bytes;
  float *in, *out, *want;

  Transpose(int size, unsigned seed) : n(size) {
    bytes = size_t(n) * n * sizeof(float);
    in = random_matrix(n, n, seed, 0);
    out = host_array<float>(size_t(n) * n);
    want = host_array<float>(size_t(n) * n);
    for (int row = 0; row < n; row++)
      for (int column = 0; column < n; column++)
        want[column * n + row] = in[row * n + column];
  }
};
