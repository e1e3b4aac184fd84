// Each SHOW prints its line, its thread, and variables that the stepper must show alike.
#include <stdio.h>
#define SHOW(v) printf("%d %d " #v " %.17g\n", __LINE__, threadIdx.x, (double)(v))

struct Pair { short low; double high[2]; };
__constant__ int weights[3] = {3, 1, 4};

__device__ int collatz(int start) {
  int steps = 0;
  for (int value = start; value > 1; steps++) {
    if (value % 2) {
      value = 3 * value + 1;
      SHOW(value); SHOW(steps);
    } else {
      int half = value / 2;
      SHOW(half); SHOW(value);
      value = half;
    }
  }
  SHOW(steps); SHOW(start);
  return steps;
}

__device__ __forceinline__ float scaled(float input, int by) {
  float output = input * by;
  if (by > 2) output -= 0.5f;
  SHOW(output); SHOW(input); SHOW(by);
  return output;
}

__device__ long long factorial(int n) {
  long long rest = 1;
  if (n > 1) rest = factorial(n - 1);
  SHOW(rest); SHOW(n);
  return n * rest;
}

template <class T> __device__ void exchange(T &a, T &b) {
  T kept = a;
  a = b, b = kept;
  SHOW(kept);
}

__global__ void walk(int limit, Pair given) {
  int t = threadIdx.x, copy = t;
  unsigned char small = 250 + t;
  bool odd = t % 2;
  int before = 0, now = 1;
  for (int k = 0; k < t % 5; k++) {
    int next = before + now;
    before = now;
    SHOW(before); SHOW(now); SHOW(next);
    now = next;
    if (now > 2 && odd) break;
    if (k == 1) continue;
    SHOW(before); SHOW(now); SHOW(k);
  }
  SHOW(before); SHOW(now); SHOW(small); SHOW(copy); SHOW(odd);
  float mixed;
  switch (t % 3) {
    case 0: mixed = scaled(t, weights[0]); break;
    case 1: mixed = collatz(t % 8); break;
    default: mixed = -factorial(t % 4);
  }
  SHOW(mixed);
  Pair own = given;
  own.high[odd] += t;
  exchange(own.high[0], own.high[1]);
  SHOW(own.low); SHOW(own.high[0]); SHOW(own.high[1]); SHOW(given.high[1]);
  limit -= t;
  while (limit > 30) {
    int t = limit / 2;
    limit = t;
    SHOW(t); SHOW(limit);
  }
  odd = !odd && limit > 20;
  copy = __shfl_xor_sync(~0u, limit, 1);
  const int fixed = -7;
  const float third = 0.25f;
  SHOW(t); SHOW(limit); SHOW(copy); SHOW(fixed); SHOW(third); SHOW(odd);
}

int main() {
  walk<<<1, 32>>>(70, Pair{-2, {1.5, 2.5}});
  return cudaDeviceSynchronize();
}
