// What every scenario shares: error checks and seeded random numbers.
#pragma once
#include <string.h>

#include "workbench.h"

inline bool print_failure(cudaError_t code, int line) {
  if (code == cudaSuccess) return false;
  printf("line %d: %s\n", line, cudaGetErrorString(code));
  fflush(stdout);
  return true;
}

// If the call fails, CUDA_WARN prints why and goes on. CUDA_CHECK exits.
#define CUDA_WARN(call) print_failure(call, __LINE__)
#define CUDA_CHECK(call) (CUDA_WARN(call) ? exit(1) : (void)0)

__host__ __device__ inline unsigned scramble(unsigned x) {
  x = (x ^ (x >> 16)) * 0x7feb352du;
  x = (x ^ (x >> 15)) * 0x846ca68bu;
  return x ^ (x >> 16);
}

// The i-th number of a series, in [0, 1). The CPU and the GPU agree on it.
__host__ __device__ inline float uniform(unsigned seed, unsigned series,
                                         unsigned i) {
  unsigned bits = scramble(scramble(seed * 0x9e3779b9u + series) + i);
  return (bits >> 8) / 16777216.0f;
}

// A zeroed host array that lasts as long as the program.
template <class T> T *host_array(size_t count) {
  T *array = (T *)calloc(count + 1, sizeof(T));
  if (!array) {
    printf("the host has no memory for %zu elements\n", count);
    exit(1);
  }
  return array;
}

template <class T> T *host_copy(const T *array, size_t count) {
  return (T *)memcpy(host_array<T>(count), array, count * sizeof(T));
}
