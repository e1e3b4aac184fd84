// Right: a grid of a fixed size, which strides in both directions.
#include "exercise.h"

__global__ void greyscale(const float *red, const float *green,
                          const float *blue, float *grey, int width,
                          int height) {
  for (int y = blockIdx.y * blockDim.y + threadIdx.y; y < height; y += gridDim.y * blockDim.y)
    for (int x = blockIdx.x * blockDim.x + threadIdx.x; x < width; x += gridDim.x * blockDim.x) {
      int at = x + width * y;
      grey[at] = (11 * blue[at] + 59 * green[at] + 30 * red[at]) / 100;
    }
}

// Each array has width * height floats, and lies in device memory.
void launch_greyscale(const float *d_red, const float *d_green,
                      const float *d_blue, float *d_grey, int width,
                      int height) {
  greyscale<<<dim3(4, 8), dim3(32, 8)>>>(d_red, d_green, d_blue, d_grey, width, height);
}
