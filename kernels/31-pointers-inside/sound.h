// A recorded sound. Each sample is one measurement from the microphone.
#pragma once
#include "scenario.h"

struct Recording {
  int count;
  size_t bytes;
  float gain = 1.5f;  // how much louder the sound is to be
  float *samples;     // the input, and then the GPU's output
  float *start;       // a copy of the input
  float *want;        // the CPU's output

  Recording(int n, unsigned seed) : count(n) {
    bytes = count * sizeof(float);
    samples = host_array<float>(count);
    want = host_array<float>(count);
    for (int i = 0; i < count; i++) {
      float size = 0.1f + 0.5f * uniform(seed, 0, i);
      samples[i] = uniform(seed, 1, i) < 0.5f ? -size : size;
      want[i] = gain * samples[i];
    }
    start = host_copy(samples, count);
  }
};
