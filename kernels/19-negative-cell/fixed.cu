// Counts the dust in each cell of the disk, then moves it.
#include "disk_cells.h"

__global__ void step(Particle *particles, int *cells, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float x = particles[i].x, y = particles[i].y;
  float angle = atan2f(y, x);
  if (angle < 0) angle += 2 * PI;
  int sector = int(angle / SECTOR_ANGLE) % SECTORS;
  atomicAdd(&cells[ring_start(x, y, i) + sector], 1);
  leapfrog(particles[i]);
}

int main() {
  Census disk(wb::param("n", 10000), wb::param("steps", 30),
              wb::param("seed", 1));
  Particle *d_particles;
  int *d_cells, *history = host_array<int>(disk.steps * CELLS);
  size_t cell_bytes = CELLS * sizeof(int);
  CUDA_CHECK(cudaMalloc(&d_particles, disk.bytes));
  CUDA_CHECK(cudaMalloc(&d_cells, cell_bytes));
  CUDA_CHECK(cudaMemcpy(d_particles, disk.particles, disk.bytes,
                        cudaMemcpyHostToDevice));

  for (int t = 0; t < disk.steps; t++) {
    int *cells = history + t * CELLS;
    CUDA_CHECK(cudaMemset(d_cells, 0, cell_bytes));
    step<<<(disk.n + 255) / 256, 256>>>(d_particles, d_cells, disk.n);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(cells, d_cells, cell_bytes, cudaMemcpyDeviceToHost));
    wb::report("counted", total_of(cells));
    if (t % 5 == 4) printf("step %d: %d counted\n", t + 1, total_of(cells));
  }

  wb::check("cells", history, disk.want_cells, disk.steps * CELLS);
  cudaFree(d_particles), cudaFree(d_cells);
}
