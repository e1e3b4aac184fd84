// The Ising kernel, for programs that only need to launch it.
#pragma once
#include "ising.h"

// Half of sweep t: updates the tiles of one colour, and keeps *energy true.
__global__ void sweep(int *spin, int *energy, Lattice lattice, int t,
                      int colour) {
  int change = 0;
  for (int move = 0; move < lattice.moves; move++) {
    int site = site_of(lattice.n, colour, blockIdx.x, threadIdx.x, move);
    change += try_flip(spin, lattice, t, move, site);
    __syncthreads();
  }
  atomicAdd(energy, change);
}
