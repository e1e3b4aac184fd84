// nvcc-flags: -arch=sm_75
#include <cstdio>
#include <mma.h>
using namespace nvcuda::wmma;

__global__ void square(const half *in, float *out) {
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, row_major> b;
  fragment<accumulator, 16, 16, 16, float> product;
  fill_fragment(product, 0);
  load_matrix_sync(a, in, 16);
  load_matrix_sync(b, in, 16);
  mma_sync(product, a, b, product);
  store_matrix_sync(out, product, 16, mem_row_major);
}

int main() {
  half *in;
  float *out;
  cudaMallocManaged(&in, 256 * sizeof *in);
  cudaMallocManaged(&out, 256 * sizeof *out);
  for (int i = 0; i < 256; i++) in[i] = i % 5;
  printf("squaring\n");
  square<<<1, 32>>>(in, out);
  cudaDeviceSynchronize();
  printf("%g\n", out[17]);
  square<<<1, 2048>>>(in, out);  // <- refused-launch
}
