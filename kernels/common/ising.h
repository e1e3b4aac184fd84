// The Ising model: n x n spins of +1 or -1 that wrap around at the edges.
// Each feels its first and second neighbours along both axes, 8 in all.
//
// The lattice is cut into 12 x 12 tiles, coloured as a checkerboard. One
// launch updates the tiles of one colour, a block to a tile, so a sweep
// takes two. A block's 48 threads try a third of the tile in each move,
// chosen so that no two of those spins are neighbours.
#pragma once
#include "scenario.h"

constexpr int TILE = 12, THREADS = 48;

struct Lattice {
  int n;
  int moves;  // in one launch; three of them try every spin once
  unsigned seed;
};

// The spin that a thread tries in a move.
__host__ __device__ inline int site_of(int n, int colour, int block,
                                       int thread, int move) {
  int across = n / TILE / 2, row = block / across;
  int column = 2 * (block % across) + (row + colour) % 2;
  int y = thread / 4, x = 3 * (thread % 4) + (move + 2 * y) % 3;
  return (row * TILE + y) * n + column * TILE + x;
}

// A spin times the sum of its neighbours. Flipping it costs twice that.
__host__ __device__ inline int alignment(const int *spin, int n, int site) {
  int x = site % n, y = site / n, sum = 0;
  for (int d = 1; d <= 2; d++) {
    sum += spin[site + (x + d < n ? d : d - n)];
    sum += spin[site - (x >= d ? d : d - n)];
    sum += spin[site + (y + d < n ? d : d - n) * n];
    sum += spin[site - (y >= d ? d : d - n) * n];
  }
  return spin[site] * sum;
}

// Metropolis: min(1, exp(-cost / T)), at the T where exp(-2 / T) is 0.6.
__host__ __device__ inline float flip_chance(int aligned) {
  float chance = 1;
  for (int k = 0; k < aligned; k++) chance *= 0.6f;
  return chance;
}

// The random number for a spin in one move of sweep t.
__host__ __device__ inline float dice(Lattice lattice, int t, int move,
                                      int site) {
  return uniform(lattice.seed, 1 + t * lattice.moves + move, site);
}

// Perhaps flips one spin, and returns the change in energy.
__host__ __device__ inline int try_flip(int *spin, Lattice lattice, int t,
                                        int move, int site) {
  int aligned = alignment(spin, lattice.n, site);
  if (dice(lattice, t, move, site) >= flip_chance(aligned)) return 0;
  spin[site] = -spin[site];
  return 2 * aligned;
}

struct Ising {
  Lattice lattice;
  int sweeps, sites;
  int blocks;  // tiles of one colour
  size_t bytes;
  int *spin, *start, start_energy;
  int *want_spin;    // after the last sweep, once replay() has run
  int *want_energy;  // after each sweep, likewise

  // n is rounded up to a whole checkerboard. A sweep tries every spin
  // `hits` times.
  Ising(int n, int sweeps_to_make, int hits, unsigned seed) {
    n = (n + 2 * TILE - 1) / (2 * TILE) * (2 * TILE);
    lattice = {n, 3 * hits, seed};
    sweeps = sweeps_to_make;
    sites = n * n;
    blocks = sites / (2 * TILE * TILE);
    bytes = sites * sizeof(int);
    spin = host_array<int>(sites);
    for (int i = 0; i < sites; i++)
      spin[i] = uniform(seed, 0, i) < 0.5f ? -1 : 1;
    start = host_copy(spin, sites);
    start_energy = energy_of(spin);
  }

  int energy_of(const int *spins) {
    int sum = 0;
    for (int i = 0; i < sites; i++) sum += alignment(spins, lattice.n, i);
    return -sum / 2;
  }

  // Makes the same moves on the CPU.
  void replay() {
    want_spin = host_copy(start, sites);
    want_energy = host_array<int>(sweeps);
    for (int t = 0; t < sweeps; t++) {
      for (int colour = 0; colour < 2; colour++)
        for (int move = 0; move < lattice.moves; move++)
          for (int k = 0; k < blocks * THREADS; k++) {
            int site =
                site_of(lattice.n, colour, k / THREADS, k % THREADS, move);
            try_flip(want_spin, lattice, t, move, site);
          }
      want_energy[t] = energy_of(want_spin);
    }
  }

  // A long run would take the CPU hours to replay. Then the reference is
  // the energy of the spins that came back, added up from scratch.
  int final_energy() {
    if (1.0 * sites * sweeps * lattice.moves > 1e7) return energy_of(spin);
    replay();
    return want_energy[sweeps - 1];
  }
};
