// Whole numbers, called keys, that are each scrambled many times over.
#pragma once
#include "timing.h"

__host__ __device__ inline int scrambled(int key, int rounds) {
  unsigned bits = key;
  for (int round = 0; round < rounds; round++) bits = scramble(bits + round);
  return bits / 2;
}

// The keys come in chunks that lie one after another. A chunk has n keys.
struct Keys {
  int n, chunks, rounds, count;
  size_t chunk_bytes, bytes;
  int *keys;  // in pinned memory
  int *want;  // scrambled by the CPU

  // The keys repeat, so that the CPU has few to scramble. The period is a
  // prime, which no block's size divides.
  Keys(int length, int chunks_to_make, int rounds_to_do, unsigned seed)
      : n(length), chunks(chunks_to_make), rounds(rounds_to_do),
        count(n * chunks), chunk_bytes(n * sizeof(int)),
        bytes(count * sizeof(int)) {
    CUDA_CHECK(cudaMallocHost(&keys, bytes));
    want = host_array<int>(count);
    int period = count < 10007 ? count : 10007;
    for (int i = 0; i < period; i++) {
      keys[i] = scramble(scramble(seed) + i) / 2;
      want[i] = scrambled(keys[i], rounds);
    }
    for (int i = period; i < count; i += period) {
      size_t part = (count - i < period ? count - i : period) * sizeof(int);
      memcpy(keys + i, keys, part);
      memcpy(want + i, want, part);
    }
  }
};

// The simulator's clock stands still, so there it has nothing to report.
inline void report_time_since(double start_us) {
  double ms = (now_us() - start_us) / 1e3;
  if (ms > 0) wb::report("elapsed", ms, "ms");
}
