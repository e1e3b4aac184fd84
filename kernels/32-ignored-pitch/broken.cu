// Turns an image into its negative, in memory from cudaMallocPitch.
#include "grey_image.h"

__global__ void negative(float *pixels, int width, int height) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col >= width || row >= height) return;
  float *line = pixels + row * width;
  line[col] = 255 - line[col];
}

int main() {
  int width = wb::param("width", 500), height = wb::param("height", 300);
  Image image(width, height, wb::param("seed", 1), NEGATIVE);
  size_t row_bytes = width * sizeof(float), pitch;
  float *d_pixels;
  CUDA_CHECK(cudaMallocPitch(&d_pixels, &pitch, row_bytes, height));
  CUDA_CHECK(cudaMemcpy2D(d_pixels, pitch, image.pixels, row_bytes,
                          row_bytes, height, cudaMemcpyHostToDevice));

  dim3 block(16, 16);
  dim3 grid((width + 15) / 16, (height + 15) / 16);
  negative<<<grid, block>>>(d_pixels, width, height);
  CUDA_CHECK(cudaGetLastError());

  CUDA_CHECK(cudaMemcpy2D(image.result, row_bytes, d_pixels, pitch,
                          row_bytes, height, cudaMemcpyDeviceToHost));
  wb::report("row", row_bytes, "bytes");
  wb::report("pitch", pitch, "bytes");
  wb::check("pixels", image.result, image.want, image.count, image.pixels);
  CUDA_CHECK(cudaFree(d_pixels));
}
