// Must fail: one thread does it all.
#include "exercise.h"

__global__ void greyscale(const float *red, const float *green,
                          const float *blue, float *grey, int width,
                          int height) {
  for (int i = 0; i < width * height; i++)
    grey[i] = 0.3f * red[i] + 0.59f * green[i] + 0.11f * blue[i];
}

// Each array has width * height floats, and lies in device memory.
void launch_greyscale(const float *d_red, const float *d_green,
                      const float *d_blue, float *d_grey, int width,
                      int height) {
  greyscale<<<1, 1>>>(d_red, d_green, d_blue, d_grey, width, height);
}
