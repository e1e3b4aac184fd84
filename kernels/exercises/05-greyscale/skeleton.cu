#include "exercise.h"

__global__ void greyscale(const float *red, const float *green,
                          const float *blue, float *grey, int width,
                          int height) {
  // TODO: work out this thread's column and row. If they are inside the image,
  // set that pixel's grey to 0.3 of its red + 0.59 of its green + 0.11 of its
  // blue.
}

// Each array has width * height floats, and lies in device memory.
void launch_greyscale(const float *d_red, const float *d_green,
                      const float *d_blue, float *d_grey, int width,
                      int height) {
  // TODO: launch greyscale with enough blocks of 16 x 16 threads for the image.
}
