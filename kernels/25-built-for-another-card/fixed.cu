// Moves dust one step around a star.
// nvcc-flags: -arch=native -gencode arch=compute_75,code=compute_75
#include "disk.h"

__global__ void step(Particle *dust, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) leapfrog(dust[i]);
}

int main() {
  cudaDeviceProp card;
  CUDA_CHECK(cudaGetDeviceProperties(&card, 0));
  printf("compute capability %d.%d\n", card.major, card.minor);

  Disk disk(wb::param("n", 2000), 1, wb::param("seed", 1));
  Particle *dust = create_cloud(disk.n, disk.seed), *d_dust;
  CUDA_CHECK(cudaMalloc(&d_dust, disk.bytes));
  CUDA_CHECK(cudaMemcpy(d_dust, dust, disk.bytes, cudaMemcpyHostToDevice));

  step<<<(disk.n + 255) / 256, 256>>>(d_dust, disk.n);
  CUDA_WARN(cudaGetLastError());
  CUDA_CHECK(cudaMemcpy(dust, d_dust, disk.bytes, cudaMemcpyDeviceToHost));

  disk.sample(dust);
  wb::check("x", disk.x, disk.want, disk.samples, disk.start);
  cudaFree(d_dust);
}
