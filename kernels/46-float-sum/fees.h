// Fees of 1 to 5 cents, as floats in dollars, and their exact total.
#pragma once
#include "scenario.h"

const int POINTS = 50;

struct Fees {
  int n;
  size_t bytes;
  float *dollars;
  double exact;  // in dollars, counted in whole cents

  int stride, points;           // a point of the curve after `stride` fees
  double exact_so_far[POINTS];  // at each point

  Fees(int count, unsigned seed)
      : n(count), bytes(count * sizeof(float)),
        stride((count + POINTS - 1) / POINTS), points(0) {
    dollars = host_array<float>(n);
    long long all_cents = 0;
    for (int i = 0, point = 0; i < n; i++) {
      int cents = 1 + (int)(5.0 * uniform(seed, 0, i));
      dollars[i] = cents / 100.0f;
      all_cents += cents;
      if (i + 1 == (point + 1) * stride)
        exact_so_far[point++] = all_cents / 100.0;
    }
    exact = all_cents / 100.0;
    wb::report("exact", exact, "dollars");
  }

  // Draws the curves of a running total, which has just taken in fee i.
  void plot(int i, double sum) {
    if (i + 1 != (points + 1) * stride) return;
    wb::report("fees", i + 1);
    wb::report("total", sum, "dollars");
    wb::report("error", sum - exact_so_far[points++], "dollars");
  }
};
