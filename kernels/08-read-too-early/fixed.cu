// Cools a magnet, and logs its energy after every sweep.
#include "metropolis.h"

int main() {
  Ising ising(wb::param("n", 48), wb::param("sweeps", 5),
              wb::param("hits", 60), wb::param("seed", 1));
  ising.replay();
  size_t bytes = ising.bytes, size = sizeof(int);
  int *d_spin, *d_energy, *energy = host_array<int>(1);
  bool pinned = wb::param("pinned", 1);
  if (pinned) CUDA_CHECK(cudaMallocHost(&energy, size));
  *energy = ising.start_energy;
  CUDA_CHECK(cudaMalloc(&d_spin, bytes));
  CUDA_CHECK(cudaMalloc(&d_energy, size));
  CUDA_CHECK(cudaMemcpy(d_spin, ising.spin, bytes, cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaMemcpy(d_energy, energy, size, cudaMemcpyHostToDevice));

  int *logged = host_array<int>(ising.sweeps);
  for (int t = 0; t < ising.sweeps; t++) {
    sweep<<<ising.blocks, THREADS>>>(d_spin, d_energy, ising.lattice, t, 0);
    CUDA_CHECK(cudaGetLastError());
    sweep<<<ising.blocks, THREADS>>>(d_spin, d_energy, ising.lattice, t, 1);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpyAsync(energy, d_energy, size, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaStreamSynchronize(0));
    logged[t] = *energy;
  }
  CUDA_CHECK(cudaMemcpy(ising.spin, d_spin, bytes, cudaMemcpyDeviceToHost));

  for (int t = 0; t < ising.sweeps; t++)
    printf("sweep %d: energy %d\n", t + 1, logged[t]);
  wb::check("spin", ising.spin, ising.want_spin, ising.sites, ising.start);
  wb::check("energy", logged, ising.want_energy, ising.sweeps);
  cudaFree(d_spin), cudaFree(d_energy);
  if (pinned) cudaFreeHost(energy);
}
