// Scrambles a long list of keys, chunk by chunk, with four streams.
#include "keys.h"

__global__ void mix(int *keys, int n, int rounds) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) keys[i] = scrambled(keys[i], rounds);
}

int main() {
  Keys k(wb::param("n", 1 << 22), wb::param("chunks", 12),
         wb::param("rounds", 200), wb::param("seed", 1));
  int *d_keys;
  CUDA_CHECK(cudaMalloc(&d_keys, k.bytes));
  cudaStream_t streams[4];
  for (int s = 0; s < 4; s++) CUDA_CHECK(cudaStreamCreate(&streams[s]));

  int grid = (k.n + 255) / 256;
  double start = now_us();
  for (int chunk = 0; chunk < k.chunks; chunk++) {
    int at = chunk * k.n;
    cudaStream_t stream = streams[chunk % 4];
    CUDA_CHECK(cudaMemcpyAsync(d_keys + at, k.keys + at, k.chunk_bytes,
                               cudaMemcpyHostToDevice, stream));
    mix<<<grid, 256>>>(d_keys + at, k.n, k.rounds);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpyAsync(k.keys + at, d_keys + at, k.chunk_bytes,
                               cudaMemcpyDeviceToHost, stream));
  }
  CUDA_CHECK(cudaDeviceSynchronize());
  report_time_since(start);

  wb::check("keys", k.keys, k.want, k.count);
  for (int s = 0; s < 4; s++) CUDA_CHECK(cudaStreamDestroy(streams[s]));
  cudaFree(d_keys), cudaFreeHost(k.keys);
}
