// Follows dust around a star for many steps.
#include "disk.h"

__global__ void step(Particle *dust, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) leapfrog(dust[i]);
}

int main() {
  Disk disk(wb::param("n", 200000), wb::param("steps", 200),
            wb::param("seed", 1));
  Particle *dust = create_cloud(disk.n, disk.seed), *d_dust;
  CUDA_CHECK(cudaMalloc(&d_dust, disk.bytes));

  for (int t = 0; t < disk.steps; t++) {
    CUDA_CHECK(cudaMemcpy(d_dust, dust, disk.bytes, cudaMemcpyHostToDevice));
    step<<<(disk.n + 255) / 256, 256>>>(d_dust, disk.n);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(dust, d_dust, disk.bytes, cudaMemcpyDeviceToHost));
  }

  disk.sample(dust);
  wb::check("x", disk.x, disk.want, disk.samples, disk.start, 5e-3);
  cudaFree(d_dust);
}
