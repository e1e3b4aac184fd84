// Moves a great deal of dust around a star, and measures how fast.
#include "disk_large.h"

__global__ void step(Particle *dust, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) leapfrog(dust[i]);
}

int main() {
  Disk disk(wb::param("n", 30000000), wb::param("steps", 6),
            wb::param("seed", 1));
  Particle *d_dust;
  CUDA_CHECK(cudaMalloc(&d_dust, disk.bytes));
  create_on_gpu(disk, d_dust);
  double roof = copy_bandwidth(d_dust, disk.bytes);

  int block = wb::param("block", 1);
  Laps laps(disk.steps - 1);  // the first step only warms up
  for (int t = 0; t < disk.steps; t++) {
    step<<<(disk.n + block - 1) / block, block>>>(d_dust, disk.n);
    CUDA_CHECK(cudaGetLastError());
    laps.mark();
  }
  report_bandwidth(laps, disk.bytes, roof);

  sample_on_gpu(disk, d_dust);
  wb::check("x", disk.x, disk.want, disk.samples, disk.start, 1e-4);
  cudaFree(d_dust);
}
