// Scrambles a list in which names and passwords take turns.
#include "codes.h"

__global__ void hide(unsigned *words, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  if (i % 2 == 0)
    words[i] = hide_name(words[i]);
  else
    words[i] = hide_password(words[i]);
}

int main() {
  Codes list(wb::param("n", 8000000), wb::param("seed", 1));
  unsigned *d_words;
  CUDA_CHECK(cudaMalloc(&d_words, list.bytes));
  CUDA_CHECK(
      cudaMemcpy(d_words, list.words, list.bytes, cudaMemcpyHostToDevice));

  hide<<<(list.n + 255) / 256, 256>>>(d_words, list.n);
  CUDA_CHECK(cudaGetLastError());

  CUDA_CHECK(
      cudaMemcpy(list.words, d_words, list.bytes, cudaMemcpyDeviceToHost));
  wb::check("words", list.words, list.want, list.n);
  cudaFree(d_words);
}
