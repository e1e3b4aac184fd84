// A grey video, and its negative. A pixel runs from 0, black, to 1, white.
#pragma once
#include "scenario.h"

// The frames lie one after another. A frame has n pixels.
struct Video {
  int n, frames, count;
  size_t frame_bytes, bytes;
  float *in;    // in pinned memory
  float *out;   // for the result, also pinned
  float *want;  // from the CPU

  Video(int pixels, int length, unsigned seed)
      : n(pixels), frames(length), count(pixels * length),
        frame_bytes(n * sizeof(float)), bytes(count * sizeof(float)) {
    CUDA_CHECK(cudaMallocHost(&in, bytes));
    CUDA_CHECK(cudaMallocHost(&out, bytes));
    want = host_array<float>(count);
    for (int i = 0; i < count; i++) {
      in[i] = 0.1f + 0.8f * uniform(seed, 0, i);
      want[i] = 1 - in[i];
    }
  }
};
