// A list in which names and passwords take turns. Each kind is scrambled by
// a long recipe of its own.
#pragma once
#include "scenario.h"

__host__ __device__ inline unsigned hide_name(unsigned x) {
  for (int round = 0; round < 200; round++) x = (x ^ x >> 13) * 0x5bd1e995u;
  return x;
}

__host__ __device__ inline unsigned hide_password(unsigned x) {
  for (int round = 0; round < 200; round++) x = (x * x + 0x9e3779b9u) ^ x >> 7;
  return x;
}

struct Codes {
  int n;  // names are at the even places, and passwords at the odd ones
  size_t bytes;
  unsigned *words, *want;

  // The words repeat, so that the CPU's reference is quick to make.
  Codes(int count, unsigned seed) : n(count), bytes(count * sizeof(unsigned)) {
    const int period = 2 * 5003;
    words = host_array<unsigned>(n);
    want = host_array<unsigned>(n);
    for (int i = 0; i < n && i < period; i++) {
      words[i] = 1 + unsigned(16000000 * uniform(seed, 0, i));
      want[i] = i % 2 == 0 ? hide_name(words[i]) : hide_password(words[i]);
    }
    for (int i = period; i < n; i++) {
      words[i] = words[i - period];
      want[i] = want[i - period];
    }
  }
};
