// nvcc-flags: -rdc=true
#include <cstdio>

__global__ void child(int *out) { atomicAdd(out, 1); }
__global__ void parent(int *out) { child<<<2, 8>>>(out); }

int main() {
  int *count, result;
  cudaMalloc(&count, sizeof(int));
  cudaMemset(count, 0, sizeof(int));
  parent<<<1, 4>>>(count);
  cudaMemcpy(&result, count, sizeof result, cudaMemcpyDeviceToHost);
  printf("%d\n", result);
  parent<<<1, 1>>>(nullptr);  // <- kernel-fault
  cudaDeviceSynchronize();
}
