#include "exercise.h"

__global__ void greyscale(const float *red, const float *green,
                          const float *blue, float *grey, int width,
                          int height) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column < width && row < height) {
    int i = row * width + column;
    grey[i] = 0.3f * red[i] + 0.59f * green[i] + 0.11f * blue[i];
  }
}

// Each array has width * height floats, and lies in device memory.
void launch_greyscale(const float *d_red, const float *d_green,
                      const float *d_blue, float *d_grey, int width,
                      int height) {
  dim3 threads(16, 16);
  dim3 blocks((width + 15) / 16, (height + 15) / 16);
  greyscale<<<blocks, threads>>>(d_red, d_green, d_blue, d_grey, width, height);
}
