// Must fail: one thread does it all.
#include "exercise.h"

__global__ void blur(const float *in, float *out, int width, int height) {
  for (int row = 0; row < height; row++)
    for (int column = 0; column < width; column++) {
      float sum = 0, count = 0;
      for (int r = max(row - 1, 0); r <= min(row + 1, height - 1); r++)
        for (int c = max(column - 1, 0); c <= min(column + 1, width - 1); c++)
          sum += in[r * width + c], count++;
      out[row * width + column] = sum / count;
    }
}

// Each array has width * height floats, and lies in device memory.
void launch_blur(const float *d_in, float *d_out, int width, int height) {
  blur<<<1, 1>>>(d_in, d_out, width, height);
}
