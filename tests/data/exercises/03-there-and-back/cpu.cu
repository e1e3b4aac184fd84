// Must fail: the host computes it.
#include "exercise.h"

void convert(const float *celsius, float *fahrenheit, int n) {
  for (int i = 0; i < n; i++) fahrenheit[i] = celsius[i] * 1.8f + 32;
}
