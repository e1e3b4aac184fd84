// Eleven access patterns over N x N floats.
#include <stdio.h>
#include <stdlib.h>
#define K extern "C" __global__ void
K add(const float *a, const float *b, float *c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n * n) c[i] = a[i] + b[i];
}
K offset(const float *a, const float *b, float *c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i + 3 < n * n) c[i] = a[i + 3] + b[i];
}
K fields(const float *a, const float *b, float *c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (3 * i + 2 < n * n) c[i] = a[3 * i] * a[3 * i] + a[3 * i + 1] + a[3 * i + 2];
}
K sum_interleaved(const float *a, const float *b, float *c, int n) {
  __shared__ float s[256];
  int t = threadIdx.x;
  s[t] = a[blockIdx.x * 256 + t];
  __syncthreads();
  for (int h = 1; h < blockDim.x; h *= 2) {
    int at = 2 * h * t;
    if (at < blockDim.x) s[at] += s[at + h];
    __syncthreads();
  }
  if (t == 0) c[blockIdx.x] = s[0];
}
K sum_halving(const float *a, const float *b, float *c, int n) {
  __shared__ float s[256];
  int t = threadIdx.x;
  s[t] = a[blockIdx.x * 256 + t];
  __syncthreads();
  for (int h = blockDim.x / 2; h > 0; h /= 2) {
    if (t < h) s[t] += s[t + h];
    __syncthreads();
  }
  if (t == 0) c[blockIdx.x] = s[0];
}
K transpose_plain(const float *a, const float *b, float *c, int n) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  c[x * n + y] = a[y * n + x];
}
template <int W> __device__ void through_tile(const float *a, float *c, int n) {
  __shared__ float s[32][W];
  s[threadIdx.y][threadIdx.x] = a[(blockIdx.y * 32 + threadIdx.y) * n + blockIdx.x * 32 + threadIdx.x];
  __syncthreads();
  c[(blockIdx.x * 32 + threadIdx.y) * n + blockIdx.y * 32 + threadIdx.x] = s[threadIdx.x][threadIdx.y];
}
K transpose_tile(const float *a, const float *b, float *c, int n) { through_tile<32>(a, c, n); }
K transpose_padded(const float *a, const float *b, float *c, int n) { through_tile<33>(a, c, n); }
K product_rows(const float *a, const float *b, float *c, int n) {
  int row = blockIdx.x * 32 + threadIdx.x, col = blockIdx.y * 32 + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}
K product_columns(const float *a, const float *b, float *c, int n) {
  int col = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 32 + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}
K product_tiled(const float *a, const float *b, float *c, int n) {
  __shared__ float p[32][32], q[32][32];
  int tx = threadIdx.x, ty = threadIdx.y, col = blockIdx.x * 32 + tx, row = blockIdx.y * 32 + ty;
  float sum = 0;
  for (int m = 0; m < n; m += 32) {
    p[ty][tx] = a[row * n + m + tx];
    q[ty][tx] = b[(m + ty) * n + col];
    __syncthreads();
    for (int k = 0; k < 32; k++) sum += p[ty][k] * q[k][tx];
    __syncthreads();
  }
  c[row * n + col] = sum;
}

// Usage: counter-probe N [KERNEL_NUMBER]. N is a multiple of 32.
int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 256, only = argc > 2 ? atoi(argv[2]) : -1, number = 0;
  size_t bytes = sizeof(float) * n * n;
  float *h = (float *)malloc(bytes), *a, *b, *c;
  for (int i = 0; i < n * n; i++) h[i] = i % 7;
  cudaMalloc(&a, bytes), cudaMalloc(&b, bytes), cudaMalloc(&c, bytes);
  cudaMemcpy(a, h, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(b, h, bytes, cudaMemcpyHostToDevice);
  dim3 line(n * n / 256), square(n / 32, n / 32), tile(32, 32);
#define RUN(kernel, grid, block)                           \
  if (number++ == only || only < 0) {                      \
    cudaMemset(c, 0, bytes);                               \
    kernel<<<grid, block>>>(a, b, c, n);                   \
    cudaMemcpy(h, c, bytes, cudaMemcpyDeviceToHost);       \
    double sum = 0;                                        \
    for (int i = 0; i < n * n; i++) sum += h[i] * (i % 3); \
    printf("%s %.0f\n", #kernel, sum);                     \
  }
  RUN(add, line, 256)
  RUN(offset, line, 256)
  RUN(fields, line, 256)
  RUN(sum_interleaved, line, 256)
  RUN(sum_halving, line, 256)
  RUN(transpose_plain, square, tile)
  RUN(transpose_tile, square, tile)
  RUN(transpose_padded, square, tile)
  RUN(product_rows, square, tile)
  RUN(product_columns, square, tile)
  RUN(product_tiled, square, tile)
}
