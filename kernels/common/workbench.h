// Settings, checks and figures for a lesson. It also builds with plain nvcc:
//   nvcc -arch=native -I kernels/common kernels/01-oversized-block/broken.cu && WB_block=1025 ./a.out
#pragma once
#include <stdio.h>
#include <stdlib.h>

#ifndef __WORKBENCH__
#define WB_CALLER
#endif

namespace wb {

// A whole-number setting: `--set name=value`, or the environment variable WB_name.
inline long long param(const char *name, long long fallback) {
  char variable[80];
  snprintf(variable, sizeof variable, "WB_%s", name);
  const char *text = getenv(variable);
  long long value = text ? atoll(text) : fallback;
#ifdef __WORKBENCH__
  wb_param(name, value);
#endif
  return value;
}

// Holds got[0..n) against the CPU's want[0..n), and returns how many are wrong. An element is right
// within tolerance * max(1, |want|); NaN never is, and integers must be equal. With `before`, the
// values ahead of the GPU's work, the workbench also shows which elements were never touched.
template <class T>
long long check(const char *name, const T *got, const T *want, long long n,
                const T *before = nullptr, double tolerance = 1e-5 WB_CALLER) {
  if (T(0.5) == T(0)) tolerance = 0;
#ifdef __WORKBENCH__
  long long wrong = wb_check(caller, name, __wb::scalar<T>(), got, want, before, n, tolerance);
#else
  long long wrong = 0;
  for (long long i = 0; i < n; i++) {
    double gap = (double)got[i] - (double)want[i], size = want[i] < 0 ? -(double)want[i] : want[i];
    wrong += !((gap < 0 ? -gap : gap) <= tolerance * (size > 1 ? size : 1));
  }
#endif
  printf("%s: %lld of %lld wrong\n", name, wrong, n);
  return wrong;
}

// States a figure. Reporting a name again adds a point to its curve.
inline void report(const char *name, double value, const char *unit = "") {
#ifdef __WORKBENCH__
  wb_report(name, value, unit);
#else
  if (getenv("WB_REPORTS")) printf("report\t%s\t%.9g\t%s\n", name, value, unit);
#endif
}

}  // namespace wb
