// Counts how many of a photograph's pixels have each shade of grey.
#include "photo.h"

__global__ void tally(const unsigned char *pixels, int *counts, int n) {
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = first; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&counts[pixels[i]], 1);
}

int main() {
  Photo photo(wb::param("n", 12000000), wb::param("seed", 1));
  unsigned char *d_pixels;
  int *d_counts;
  CUDA_CHECK(cudaMalloc(&d_pixels, photo.n));
  CUDA_CHECK(cudaMalloc(&d_counts, sizeof photo.counts));
  CUDA_CHECK(
      cudaMemcpy(d_pixels, photo.pixels, photo.n, cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaMemset(d_counts, 0, sizeof photo.counts));

  tally<<<512, SHADES>>>(d_pixels, d_counts, photo.n);
  CUDA_CHECK(cudaGetLastError());

  CUDA_CHECK(cudaMemcpy(photo.counts, d_counts, sizeof photo.counts,
                        cudaMemcpyDeviceToHost));
  wb::check("counts", photo.counts, photo.want, SHADES);
  cudaFree(d_pixels);
  cudaFree(d_counts);
}
