// Cools a magnet. A table of flip chances saves calls to exp().
#include <assert.h>

#include "ising.h"

constexpr int REACH = 8, ENTRIES = 2 * REACH + 1;

struct Model {
  Lattice lattice;
  int sweeps;
  float chance[ENTRIES];
  char title[20];
};

__global__ void sweep(int *spin, const Model *model, int t, int colour) {
  Lattice lattice = model->lattice;
  for (int move = 0; move < lattice.moves; move++) {
    int site = site_of(lattice.n, colour, blockIdx.x, threadIdx.x, move);
    int entry = alignment(spin, lattice.n, site) + REACH;
    assert(entry >= 0 && entry < ENTRIES);
    if (dice(lattice, t, move, site) < model->chance[entry])
      spin[site] = -spin[site];
    __syncthreads();
  }
}

int main() {
  Ising ising(wb::param("n", 120), wb::param("sweeps", 30), 1,
              wb::param("seed", 1));
  ising.replay();
  Model model = {ising.lattice, ising.sweeps, {}, "square ferromagnet"};
  for (int k = 0; k < ENTRIES; k++) model.chance[k] = flip_chance(k - REACH);
  int *d_spin;
  Model *d_model;
  CUDA_CHECK(cudaMalloc(&d_spin, ising.bytes));
  CUDA_CHECK(cudaMalloc(&d_model, sizeof(Model)));
  CUDA_CHECK(
      cudaMemcpy(d_spin, ising.spin, ising.bytes, cudaMemcpyHostToDevice));
  CUDA_CHECK(
      cudaMemcpy(d_model, &model, sizeof(Model), cudaMemcpyHostToDevice));

  for (int t = 0; t < model.sweeps; t++) {
    sweep<<<ising.blocks, THREADS>>>(d_spin, d_model, t, 0);
    CUDA_CHECK(cudaGetLastError());
    sweep<<<ising.blocks, THREADS>>>(d_spin, d_model, t, 1);
    CUDA_CHECK(cudaGetLastError());
  }
  CUDA_CHECK(cudaDeviceSynchronize());
  CUDA_CHECK(
      cudaMemcpy(ising.spin, d_spin, ising.bytes, cudaMemcpyDeviceToHost));

  double energy = 1.0 * ising.energy_of(ising.spin) / ising.sites;
  printf("%s: energy per spin %.2f\n", model.title, energy);
  wb::report("energy", energy);
  wb::check("spin", ising.spin, ising.want_spin, ising.sites);
  cudaFree(d_spin), cudaFree(d_model);
}
