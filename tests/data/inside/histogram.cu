// Counts how often each value comes.
#include "workbench.h"

__global__ void histogram(const int *data, int *bins, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x)
    atomicAdd(&bins[data[i]], 1);
}

int main() {
  const int n = 256, kinds = 50;
  int data[n], bins[kinds], want[kinds] = {};
  for (int i = 0; i < n; i++) want[data[i] = i * 7 % kinds]++;
  int *d_data, *d_bins;
  cudaMalloc(&d_data, sizeof data);
  cudaMalloc(&d_bins, sizeof bins);
  cudaMemcpy(d_data, data, sizeof data, cudaMemcpyHostToDevice);
  cudaMemset(d_bins, 0, sizeof bins);
  histogram<<<2, 64>>>(d_data, d_bins, n);
  cudaMemcpy(bins, d_bins, sizeof bins, cudaMemcpyDeviceToHost);
  return wb::check("bins", bins, want, kinds) > 0;
}
