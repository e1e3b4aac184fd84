// Cools a magnet, and times each sweep and the whole run.
#include "metropolis.h"
#include "timing.h"

int main() {
  Ising ising(wb::param("n", 1200), wb::param("sweeps", 700),
              wb::param("hits", 40), wb::param("seed", 1));
  size_t bytes = ising.bytes, size = sizeof(int);
  int *d_spin, *d_energy, energy = ising.start_energy;
  CUDA_CHECK(cudaMalloc(&d_spin, bytes));
  CUDA_CHECK(cudaMalloc(&d_energy, size));
  CUDA_CHECK(cudaMemcpy(d_spin, ising.spin, bytes, cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaMemcpy(d_energy, &energy, size, cudaMemcpyHostToDevice));

  double *step_us = host_array<double>(ising.sweeps), start = now_us();
  for (int t = 0; t < ising.sweeps; t++) {
    double before = now_us();
    sweep<<<ising.blocks, THREADS>>>(d_spin, d_energy, ising.lattice, t, 0);
    CUDA_CHECK(cudaGetLastError());
    sweep<<<ising.blocks, THREADS>>>(d_spin, d_energy, ising.lattice, t, 1);
    CUDA_CHECK(cudaGetLastError());
    step_us[t] = now_us() - before;
  }
  CUDA_CHECK(cudaDeviceSynchronize());
  double total_ms = (now_us() - start) / 1000;
  printf("done: %d sweeps in %.1f ms\n", ising.sweeps, total_ms);

  wb::report("claimed", total_ms, "ms");
  for (int t = 0; t < ising.sweeps; t++)
    wb::report("step", step_us[t], "us");
  CUDA_CHECK(cudaMemcpy(ising.spin, d_spin, bytes, cudaMemcpyDeviceToHost));
  CUDA_CHECK(cudaMemcpy(&energy, d_energy, size, cudaMemcpyDeviceToHost));
  int want = ising.final_energy();
  wb::check("energy", &energy, &want, 1, &ising.start_energy);
  cudaFree(d_spin), cudaFree(d_energy);
}
