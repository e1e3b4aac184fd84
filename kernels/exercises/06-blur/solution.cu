#include "exercise.h"

__global__ void blur(const float *in, float *out, int width, int height) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column >= width || row >= height) return;

  float sum = 0;
  int count = 0;
  for (int r = row - 1; r <= row + 1; r++)
    for (int c = column - 1; c <= column + 1; c++)
      if (r >= 0 && r < height && c >= 0 && c < width) {
        sum += in[r * width + c];
        count++;
      }
  out[row * width + column] = sum / count;
}

// Each array has width * height floats, and lies in device memory.
void launch_blur(const float *d_in, float *d_out, int width, int height) {
  dim3 threads(16, 16);
  dim3 blocks((width + 15) / 16, (height + 15) / 16);
  blur<<<blocks, threads>>>(d_in, d_out, width, height);
}
