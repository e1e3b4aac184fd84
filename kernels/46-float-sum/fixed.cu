// Adds up millions of small fees, once on the GPU and once on the CPU.
#include "fees.h"

// Adds the second half of x[0..count) onto the first half.
__global__ void fold(float *x, int half, int count) {
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = first; i + half < count; i += gridDim.x * blockDim.x)
    x[i] += x[i + half];
}

double gpu_total(Fees &fees) {
  float *d_x, total;
  CUDA_CHECK(cudaMalloc(&d_x, fees.bytes));
  CUDA_CHECK(cudaMemcpy(d_x, fees.dollars, fees.bytes, cudaMemcpyHostToDevice));
  for (int count = fees.n; count > 1; count = (count + 1) / 2) {
    fold<<<512, 256>>>(d_x, (count + 1) / 2, count);
    CUDA_CHECK(cudaGetLastError());
  }
  CUDA_CHECK(cudaMemcpy(&total, d_x, sizeof(float), cudaMemcpyDeviceToHost));
  cudaFree(d_x);
  return total;
}

double cpu_total(Fees &fees) {
  double sum = 0;
  for (int i = 0; i < fees.n; i++) {
    sum += fees.dollars[i];
    fees.plot(i, sum);
  }
  return sum;
}

int main() {
  Fees fees(wb::param("n", 50000000), wb::param("seed", 1));
  double gpu = gpu_total(fees), cpu = cpu_total(fees);
  printf("GPU: %.2f dollars\nCPU: %.2f dollars\n", gpu, cpu);
  wb::check("gpu", &gpu, &fees.exact, 1);
  wb::check("cpu", &cpu, &fees.exact, 1);
}
