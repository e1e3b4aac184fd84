// Two clocks: the host's, and the GPU's own.
#pragma once
#include <time.h>

#include "scenario.h"

// The host's clock, in microseconds.
inline double now_us() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

// Times stretches of GPU work. Lap k runs from mark k to mark k + 1.
struct Laps {
  cudaEvent_t *events;
  int marks;

  explicit Laps(int laps) : marks(0) {
    events = host_array<cudaEvent_t>(laps + 1);
    for (int k = 0; k <= laps; k++) cudaEventCreate(&events[k]);
  }

  void mark() { cudaEventRecord(events[marks++]); }

  // Waits until the lap is over.
  double us(int lap) {
    float ms = 0;
    cudaEventSynchronize(events[lap + 1]);
    cudaEventElapsedTime(&ms, events[lap], events[lap + 1]);
    return ms * 1e3;
  }

  double gb_per_s(int lap, double bytes) {
    double time = us(lap);
    return time > 0 ? bytes / time / 1e3 : 0;
  }
};
