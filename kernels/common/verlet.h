// Molecular dynamics: n atoms in a trap, moved by Verlet's rule,
//   next = 2 * pos - old + DT * DT * force
// Each array holds x, y and z of atom 0, then those of atom 1, and so on.
#pragma once
#include "scenario.h"

constexpr float DT = 0.1f, STIFFNESS = 0.5f;

// The trap pulls every atom toward the origin.
template <class Real>
void compute_forces(const Real *pos, Real *force, int count) {
  for (int i = 0; i < count; i++) force[i] = -STIFFNESS * pos[i];
}

// One coordinate's share of the kinetic energy.
__host__ __device__ inline double kinetic(double old, double next) {
  double velocity = (next - old) / (2 * DT);
  return 0.5 * velocity * velocity;
}

template <class Real> struct Atoms {
  int n, count;  // atoms, and their 3n coordinates
  int steps;
  size_t bytes;  // of one array
  Real *pos, *old, *force;
  Real *start;         // pos before the first step
  Real *want;          // pos after the last step, from the CPU
  double want_energy;  // the kinetic energy in the last step

  Atoms(int atoms, unsigned seed, int steps_to_take = 1)
      : n(atoms), count(3 * atoms), steps(steps_to_take) {
    bytes = count * sizeof(Real);
    pos = host_array<Real>(count);
    old = host_array<Real>(count);
    force = host_array<Real>(count);
    for (int i = 0; i < count; i++) {
      // No atom is slow, so one that was left out cannot look right.
      Real velocity = 2 * uniform(seed, 0, i) - 1;
      velocity += velocity < 0 ? -0.5f : 0.5f;
      pos[i] = 8 * uniform(seed, 1, i) - 4;
      old[i] = pos[i] - DT * velocity;
    }
    compute_forces(pos, force, count);
    start = host_copy(pos, count);
    step_on_cpu();
  }

  void step_on_cpu() {
    want = host_array<Real>(count);
    want_energy = 0;
    for (int i = 0; i < count; i++) {
      Real x = pos[i], before = old[i];
      for (int t = 1; t <= steps; t++) {
        Real next = 2 * x - before + DT * DT * (-STIFFNESS * x);
        if (t == steps) want_energy += kinetic(before, next);
        before = x;
        x = next;
      }
      want[i] = x;
    }
  }
};

typedef Atoms<float> Verlet;
