// Turns an image into its negative, with one thread for each pixel.
#include "grey_image.h"

__global__ void negative(float *pixels, int width, int height) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col >= width || row >= height) return;
  pixels[row * width + col] = 255 - pixels[row * width + col];
}

int main() {
  int width = wb::param("width", 640), height = wb::param("height", 480);
  Image image(width, height, wb::param("seed", 1), NEGATIVE);
  float *d_pixels;
  CUDA_CHECK(cudaMalloc(&d_pixels, image.bytes));
  CUDA_CHECK(cudaMemcpy(d_pixels, image.pixels, image.bytes,
                        cudaMemcpyHostToDevice));

  dim3 block(16, 16);
  dim3 grid((width + 15) / 16, (height + 15) / 16);
  negative<<<grid, block>>>(d_pixels, width, height);
  CUDA_CHECK(cudaGetLastError());

  CUDA_CHECK(cudaMemcpy(image.result, d_pixels, image.bytes,
                        cudaMemcpyDeviceToHost));
  wb::check("pixels", image.result, image.want, image.count, image.pixels);
  CUDA_CHECK(cudaFree(d_pixels));
}
