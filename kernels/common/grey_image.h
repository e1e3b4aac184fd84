// A grey image. Each pixel is a float from 0, which is black, to 255, which is
// white. The pixels are stored row after row, with the top row first.
#pragma once
#include "scenario.h"

enum Effect {
  NEGATIVE,  // dark becomes light, and light becomes dark
  MIRROR     // left and right change places
};

struct Image {
  int width, height, count;
  size_t bytes;
  float *pixels;  // the input
  float *result;  // for the GPU's output
  float *want;    // the CPU's output

  // Upright bars that grow lighter towards the right, with a random grain.
  Image(int columns, int rows, unsigned seed, Effect effect)
      : width(columns), height(rows), count(columns * rows) {
    bytes = count * sizeof(float);
    pixels = host_array<float>(count);
    result = host_array<float>(count);
    want = host_array<float>(count);
    for (int row = 0; row < height; row++)
      for (int col = 0; col < width; col++) {
        int i = row * width + col, bar = 5 * col / width;
        pixels[i] = 1 + 52 * bar + int(40 * uniform(seed, 0, i));
        if (effect == NEGATIVE) want[i] = 255 - pixels[i];
        if (effect == MIRROR) want[row * width + width - 1 - col] = pixels[i];
      }
  }

  // Prints a small picture of the result. Denser signs stand for lighter parts.
  void draw_result() const {
    for (int y = 0; y < 10; y++) {
      for (int x = 0; x < 30; x++) {
        int row = y * height / 10, col = (2 * x + 1) * width / 60;
        float shade = result[row * width + col];
        putchar(shade >= 0 && shade <= 255 ? ".:+#@"[int(shade) / 52] : '?');
      }
      putchar('\n');
    }
  }
};
