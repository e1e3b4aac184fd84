// Counts the dust in each cell, notes how much each particle meets, and
// moves it.
#include "disk_cells.h"

__global__ void count(const Particle *dust, int *cells, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&cells[cell_of(dust[i].x, dust[i].y, i)], 1);
}

__global__ void step(Particle *dust, int *cells, int *met, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    met[i] += cells[cell_of(dust[i].x, dust[i].y, i)];
    leapfrog(dust[i]);
  }
}

int main() {
  Census disk(wb::param("n", 100000), wb::param("steps", 3),
              wb::param("seed", 1));
  Particle *d_dust;
  int *d_cells, *d_met, *met = host_array<int>(disk.n);
  CUDA_CHECK(cudaMalloc(&d_dust, disk.bytes));
  CUDA_CHECK(cudaMalloc(&d_cells, CELLS * sizeof(int)));
  CUDA_CHECK(cudaMalloc(&d_met, disk.n * sizeof(int)));
  CUDA_CHECK(
      cudaMemcpy(d_dust, disk.particles, disk.bytes, cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaMemset(d_met, 0, disk.n * sizeof(int)));

  int grid = (disk.n + 255) / 256;
  for (int t = 0; t < disk.steps; t++) {
    CUDA_CHECK(cudaMemset(d_cells, 0, CELLS * sizeof(int)));
    count<<<grid, 256>>>(d_dust, d_cells, disk.n);
    CUDA_CHECK(cudaGetLastError());
    step<<<grid, 256>>>(d_dust, d_cells, d_met, disk.n);
    CUDA_CHECK(cudaGetLastError());
  }
  CUDA_CHECK(
      cudaMemcpy(met, d_met, disk.n * sizeof(int), cudaMemcpyDeviceToHost));

  wb::check("met", met, disk.want_met, disk.n);
  cudaFree(d_dust), cudaFree(d_cells), cudaFree(d_met);
}
