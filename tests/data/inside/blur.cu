// Sets each pixel to the mean of itself and the pixels above and below it.
#include "workbench.h"

__global__ void blur(const unsigned char *in, unsigned char *out, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  int sum = 0;
  for (int dy = -1; dy <= 1; dy++) sum += in[min(max(y + dy, 0), height - 1) * height + x];
  out[y * width + x] = sum / 3;
}

int main() {
  const int width = 100, height = 60, n = width * height;
  static unsigned char in[n], out[n], want[n];
  for (int i = 0; i < n; i++) in[i] = i % width * 2 + i / width / 10 * 9;
  for (int i = 0; i < n; i++) {
    int above = i < width ? i : i - width, below = i + width < n ? i + width : i;
    want[i] = (in[above] + in[i] + in[below]) / 3;
  }
  unsigned char *d_in, *d_out;
  cudaMalloc(&d_in, n);
  cudaMalloc(&d_out, n);
  cudaMemcpy(d_in, in, n, cudaMemcpyHostToDevice);
  blur<<<dim3(7, 4), dim3(16, 16)>>>(d_in, d_out, width, height);
  cudaMemcpy(out, d_out, n, cudaMemcpyDeviceToHost);
  return wb::check("out", out, want, n) > 0;
}
