// The disk in polar coordinates. The CPU follows the same orbits in x and y.
#pragma once
#include "disk.h"

constexpr float STAR_RADIUS = 0.25f;

struct Polar {
  float r, angle;  // the angle rises anticlockwise
  float vr, vt;    // velocity: outward, and toward a rising angle
};

struct Orbits {
  int n, steps;
  size_t bytes, track_bytes;
  Polar *particles;
  Polar *track;  // particle 0 after each step
  float *radius, *start_radius, *want_radius;  // of each particle
  float *momentum, *want_momentum;             // of particle 0, each step

  Orbits(int count, int steps_to_take, unsigned seed)
      : n(count), steps(steps_to_take) {
    bytes = n * sizeof(Polar);
    track_bytes = steps * sizeof(Polar);
    particles = host_array<Polar>(n);
    track = host_array<Polar>(steps);
    radius = host_array<float>(n);
    start_radius = host_array<float>(n);
    want_radius = host_array<float>(n);
    momentum = host_array<float>(steps);
    want_momentum = host_array<float>(steps);
    for (int i = 0; i < n; i++) {
      Particle p;
      create(p, seed, i);
      float r = start_radius[i] = hypotf(p.x, p.y);
      particles[i] = {r, atan2f(p.y, p.x), (p.x * p.vx + p.y * p.vy) / r,
                      (p.x * p.vy - p.y * p.vx) / r};
      for (int t = 0; t < steps; t++) {
        leapfrog(p);
        if (i == 0) want_momentum[t] = p.x * p.vy - p.y * p.vx;
      }
      want_radius[i] = hypotf(p.x, p.y);
    }
  }

  // Works out radius and momentum from what the GPU sent back.
  void measure() {
    int swallowed = 0;
    for (int i = 0; i < n; i++) {
      radius[i] = particles[i].r;
      swallowed += radius[i] < STAR_RADIUS;
    }
    for (int t = 0; t < steps; t++) {
      momentum[t] = track[t].r * track[t].vt;
      wb::report("x", track[t].r * cosf(track[t].angle));
      wb::report("y", track[t].r * sinf(track[t].angle));
      wb::report("momentum", momentum[t]);
    }
    wb::report("swallowed", swallowed);
    printf("%d of %d particles fell into the star\n", swallowed, n);
  }
};
