// Writes the negative of an image into a second image.
#include "grey_image.h"

__global__ void negative(const float *in, float *out, int width, int height) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col >= width || row >= height) return;
  float shade = in[row * width + col];
  out[row * width + col] = 255 - shade;
}

int main() {
  int width = wb::param("width", 401), height = wb::param("height", 400);
  Image image(width, height, wb::param("seed", 1), NEGATIVE);
  float *d_in, *d_out;
  CUDA_CHECK(cudaMalloc(&d_in, image.bytes));
  CUDA_CHECK(cudaMalloc(&d_out, image.bytes));
  CUDA_CHECK(cudaMemcpy(d_in, image.pixels, image.bytes,
                        cudaMemcpyHostToDevice));

  dim3 block(16, 16);
  dim3 grid((width + 15) / 16, (height + 15) / 16);
  negative<<<grid, block>>>(d_in, d_out, width, height);
  CUDA_CHECK(cudaGetLastError());

  CUDA_CHECK(cudaMemcpy(image.result, d_out, image.bytes,
                        cudaMemcpyDeviceToHost));
  image.draw_result();
  wb::check("out", image.result, image.want, image.count);
  CUDA_CHECK(cudaFree(d_in));
  CUDA_CHECK(cudaFree(d_out));
}
