// Cools a magnet, and tracks its energy by adding up the changes.
#include "ising.h"

// Adds up one value from each of the block's 48 threads.
__device__ int block_sum(int value) {
  __shared__ int part[THREADS];
  int me = threadIdx.x;
  part[me] = value;
  __syncthreads();
  for (int half = THREADS / 2; half > 0; half /= 2) {
    if (me < half) part[me] += part[me + half];
    __syncthreads();
  }
  return part[0];
}

__global__ void sweep(int *spin, int *energy, Lattice lattice, int t,
                      int colour) {
  int change = 0;
  for (int move = 0; move < lattice.moves; move++) {
    int site = site_of(lattice.n, colour, blockIdx.x, threadIdx.x, move);
    change += try_flip(spin, lattice, t, move, site);
    __syncthreads();
  }
  int total = block_sum(change);
  if (threadIdx.x == 0) atomicAdd(energy, total);
}

__global__ void roll_call(int *present) {
  int total = block_sum(1);
  if (threadIdx.x == 0) *present = total;
}

int main() {
  Ising ising(wb::param("n", 120), wb::param("sweeps", 30), 1,
              wb::param("seed", 1));
  ising.replay();
  int *d_spin, *d_energy, *energy = host_array<int>(ising.sweeps);
  CUDA_CHECK(cudaMalloc(&d_spin, ising.bytes));
  CUDA_CHECK(cudaMalloc(&d_energy, sizeof(int)));
  CUDA_CHECK(
      cudaMemcpy(d_spin, ising.spin, ising.bytes, cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaMemcpy(d_energy, &ising.start_energy, sizeof(int),
                        cudaMemcpyHostToDevice));

  for (int t = 0; t < ising.sweeps; t++) {
    sweep<<<ising.blocks, THREADS>>>(d_spin, d_energy, ising.lattice, t, 0);
    CUDA_CHECK(cudaGetLastError());
    sweep<<<ising.blocks, THREADS>>>(d_spin, d_energy, ising.lattice, t, 1);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(
        cudaMemcpy(&energy[t], d_energy, sizeof(int), cudaMemcpyDeviceToHost));
    wb::report("drift", energy[t] - ising.want_energy[t]);
  }
  CUDA_CHECK(
      cudaMemcpy(ising.spin, d_spin, ising.bytes, cudaMemcpyDeviceToHost));

  int *d_present, present = 0, threads = THREADS;
  CUDA_CHECK(cudaMalloc(&d_present, sizeof(int)));
  roll_call<<<1, THREADS>>>(d_present);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(
      cudaMemcpy(&present, d_present, sizeof(int), cudaMemcpyDeviceToHost));
  printf("%d ones sum to %d\n", threads, present);

  wb::check("spin", ising.spin, ising.want_spin, ising.sites, ising.start);
  wb::check("energy", energy, ising.want_energy, ising.sweeps);
  wb::check("ones", &present, &threads, 1);
  cudaFree(d_spin), cudaFree(d_energy), cudaFree(d_present);
}
