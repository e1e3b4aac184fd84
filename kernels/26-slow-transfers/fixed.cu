// A benchmark: sends two vectors, adds them and fetches the sum, in rounds.
#include "timing.h"
#include "vectors.h"

__global__ void add(const float *a, const float *b, float *c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

int main() {
  Vectors v(wb::param("n", 1 << 23), wb::param("seed", 1));
  float *a, *b, *c, *d_a, *d_b, *d_c;
  CUDA_CHECK(cudaMallocHost(&a, v.bytes));
  CUDA_CHECK(cudaMallocHost(&b, v.bytes));
  CUDA_CHECK(cudaMallocHost(&c, v.bytes));
  v.fill(a, b);
  CUDA_CHECK(cudaMalloc(&d_a, v.bytes));
  CUDA_CHECK(cudaMalloc(&d_b, v.bytes));
  CUDA_CHECK(cudaMalloc(&d_c, v.bytes));

  int rounds = wb::param("rounds", 12);
  Laps laps(rounds);
  laps.mark();
  for (int round = 0; round < rounds; round++) {
    CUDA_CHECK(cudaMemcpy(d_a, a, v.bytes, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(d_b, b, v.bytes, cudaMemcpyHostToDevice));
    add<<<(v.n + 255) / 256, 256>>>(d_a, d_b, d_c, v.n);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(c, d_c, v.bytes, cudaMemcpyDeviceToHost));
    laps.mark();
  }
  double rate = laps.gb_per_s(rounds - 1, 3.0 * v.bytes);
  printf("last round: %.1f GB/s\n", rate);
  wb::report("rate", rate, "GB/s");

  wb::check("c", c, v.want, v.n);
  cudaFree(d_a), cudaFree(d_b), cudaFree(d_c);
  cudaFreeHost(a), cudaFreeHost(b), cudaFreeHost(c);
}
