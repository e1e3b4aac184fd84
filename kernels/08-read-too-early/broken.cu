// Cools a magnet, and logs its energy after every sweep.
#include "metropolis.h"

int main() {
  Ising ising(wb::param("n", 48), wb::param("sweeps", 5),
              wb::param("hits", 60), wb::param("seed", 1));
  ising.replay();
  int *d_spin, *d_energy, *energy = host_array<int>(1);
  bool pinned = wb::param("pinned", 1);
  if (pinned) cudaMallocHost(&energy, sizeof(int));
  *energy = ising.start_energy;
  cudaMalloc(&d_spin, ising.bytes);
  cudaMalloc(&d_energy, sizeof(int));
  cudaMemcpy(d_spin, ising.spin, ising.bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(d_energy, energy, sizeof(int), cudaMemcpyHostToDevice);

  int *logged = host_array<int>(ising.sweeps);
  for (int t = 0; t < ising.sweeps; t++) {
    sweep<<<ising.blocks, THREADS>>>(d_spin, d_energy, ising.lattice, t, 0);
    sweep<<<ising.blocks, THREADS>>>(d_spin, d_energy, ising.lattice, t, 1);
    cudaMemcpyAsync(energy, d_energy, sizeof(int), cudaMemcpyDeviceToHost);
    logged[t] = *energy;
  }
  CUDA_CHECK(cudaGetLastError());
  cudaMemcpy(ising.spin, d_spin, ising.bytes, cudaMemcpyDeviceToHost);

  for (int t = 0; t < ising.sweeps; t++)
    printf("sweep %d: energy %d\n", t + 1, logged[t]);
  wb::check("spin", ising.spin, ising.want_spin, ising.sites, ising.start);
  wb::check("energy", logged, ising.want_energy, ising.sweeps);
  cudaFree(d_spin), cudaFree(d_energy);
  if (pinned) cudaFreeHost(energy);
}
