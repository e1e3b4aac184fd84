// Right: two passes over a flat grid, first along the rows and then down the columns.
#include "exercise.h"

// Averages along one direction, in which there are `length` pixels that lie `step` apart.
__global__ void average(const float *in, float *out, int step, int length, int pixels) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= pixels) return;
  int place = i / step % length;
  float sum = in[i], count = 1;
  if (place > 0) sum += in[i - step], count++;
  if (place < length - 1) sum += in[i + step], count++;
  out[i] = sum / count;
}

void launch_blur(const float *d_in, float *d_out, int width, int height) {
  int pixels = width * height, blocks = (pixels + 127) / 128;
  float *d_across;
  CUDA_CHECK(cudaMalloc(&d_across, pixels * sizeof(float)));
  average<<<blocks, 128>>>(d_in, d_across, 1, width, pixels);
  CUDA_CHECK(cudaGetLastError());
  average<<<blocks, 128>>>(d_across, d_out, width, height, pixels);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaFree(d_across));
}
