// Mirrors an image from left to right. One block takes one row.
#include "grey_image.h"

__global__ void mirror(float *pixels, int width) {
  extern __shared__ float line[];
  int col = threadIdx.x, row = blockIdx.x;
  line[col] = pixels[row * width + col];
  __syncthreads();
  pixels[row * width + col] = line[width - 1 - col];
}

int main() {
  int width = wb::param("width", 1024), height = wb::param("height", 768);
  Image image(width, height, wb::param("seed", 1), MIRROR);
  float *d_pixels;
  CUDA_CHECK(cudaMalloc(&d_pixels, image.bytes));
  CUDA_CHECK(cudaMemcpy(d_pixels, image.pixels, image.bytes,
                        cudaMemcpyHostToDevice));

  mirror<<<height, width, width * sizeof(float)>>>(d_pixels, width);
  CUDA_CHECK(cudaGetLastError());

  CUDA_CHECK(cudaMemcpy(image.result, d_pixels, image.bytes,
                        cudaMemcpyDeviceToHost));
  wb::check("pixels", image.result, image.want, image.count, image.pixels);
  CUDA_CHECK(cudaFree(d_pixels));
}
