#include "exercise.h"

__global__ void blur(const float *in, float *out, int width, int height) {
  // TODO: set this thread's pixel of `out` to the average of the 3 x 3 square
  // around that pixel of `in`. Count only the pixels inside the image.
}

// Each array has width * height floats, and lies in device memory.
void launch_blur(const float *d_in, float *d_out, int width, int height) {
  // TODO: launch blur with a thread for each pixel.
}
