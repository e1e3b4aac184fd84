// Slow kernels beside their cures, and some that only look slow. Each works on N x N floats.
// Usage: pair-probe N REPEATS [KERNEL]. It prints each kernel's shortest time in microseconds.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define K(name) extern "C" __global__ void name(const float *a, float *c, int n)
#define I (blockIdx.x * blockDim.x + threadIdx.x)
#define J (blockIdx.y * blockDim.y + threadIdx.y)

__device__ void product(const float *a, float *c, int n, int row, int column) {
  float sum = 0;
  for (int k = 0; k < 64; k++) sum += a[row * n + k] * a[k * n + column];
  c[row * n + column] = sum;
}
K(product_slow) { product(a, c, n, I, J); }
K(product_fast) { product(a, c, n, J, I); }

template <int WIDTH> __device__ void through_tile(const float *a, float *c, int n) {
  __shared__ float tile[32][WIDTH];
  for (int y = threadIdx.y; y < 32; y += 8) tile[y][threadIdx.x] = a[(blockIdx.y * 32 + y) * n + I];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += 8)
    c[(blockIdx.x * 32 + y) * n + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][y];
}
K(transpose_slow) { c[I * n + J] = a[J * n + I]; }
K(transpose_fast) { through_tile<33>(a, c, n); }
K(tile_slow) { through_tile<32>(a, c, n); }
K(tile_fast) { through_tile<33>(a, c, n); }

struct Body { float mass, rest[7]; };
extern "C" __global__ void field_slow(const Body *a, float *c, int n) { c[I] = 2 * a[I].mass; }
K(field_fast) { c[I] = 2 * a[I]; }

__device__ float one_of_two(float x, bool first) {
  if (first) for (int k = 0; k < 100; k++) x = x * x * 0.25f + 0.5f;
  else for (int k = 0; k < 100; k++) x = (x + 0.125f) * (0.75f - x);
  return x;
}
K(paths_slow) { c[I] = one_of_two(a[I], I % 2); }
K(paths_fast) { c[I] = one_of_two(a[I], I / 32 % 2); }

K(histogram_slow) { atomicAdd((int *)c + int(a[I] * 256), 1); }
K(histogram_fast) {
  __shared__ int own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = I; i < n * n; i += gridDim.x * 256) atomicAdd(own + int(a[i] * 256), 1);
  __syncthreads();
  atomicAdd((int *)c + threadIdx.x, own[threadIdx.x]);
}

__device__ float warp_sum(float x) {
  for (int step = 16; step > 0; step /= 2) x += __shfl_down_sync(~0u, x, step);
  return x;
}
K(sum_slow) { atomicAdd(c, a[I]); }
K(sum_fast) {
  __shared__ float parts[8];
  float own = 0;
  for (int i = I; i < n * n; i += gridDim.x * 256) own += a[i];
  own = warp_sum(own);
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = own;
  __syncthreads();
  if (threadIdx.x < 32) own = warp_sum(threadIdx.x < 8 ? parts[threadIdx.x] : 0);
  if (threadIdx.x == 0) atomicAdd(c, own);
}

K(spread_slow) { for (int i = I; i < n * n; i += gridDim.x * blockDim.x) c[i] = a[i] + 1; }
K(spread_fast) { for (int i = I; i < n * n; i += gridDim.x * blockDim.x) c[i] = a[i] + 1; }

K(chunks_slow) { for (int k = 0; k < 16; k++) c[I * 16 + k] = a[I * 16 + k] + 1; }
K(chunks_fast) { for (int k = 0; k < 16; k++) c[k * (n * n / 16) + I] = a[k * (n * n / 16) + I] + 1; }

__device__ __forceinline__ float mix(float x, int rounds) {
  float state[64], sum = 0;
#pragma unroll
  for (int k = 0; k < 64; k++) state[k] = x + k;
#pragma unroll 1
  for (int round = 0; round < rounds; round++)
#pragma unroll
    for (int k = 0; k < 64; k++) state[k] = state[k] * 0.5f + state[(k + 17) % 64] * 0.25f;
#pragma unroll
  for (int k = 0; k < 64; k++) sum += state[k];
  return sum;
}
extern "C" __global__ void __launch_bounds__(256, 8) registers_slow(const float *a, float *c, int n) { c[I] = mix(a[I], n % 2 + 8); }
K(registers_fast) { c[I] = mix(a[I], n % 2 + 8); }

K(array_slow) {
  float recent[32] = {};
  for (int k = 0; k < 64; k++) recent[(k + n) % 32] += a[I] * k;
  c[I] = recent[n % 7];
}
K(array_fast) {
  float wanted = 0;
  for (int k = 0; k < 64; k++) wanted += (k + n) % 32 == n % 7 ? a[I] * k : 0;
  c[I] = wanted;
}

K(alone_slow) {
  __shared__ float s[256];
  s[threadIdx.x] = a[I];
  __syncthreads();
  if (threadIdx.x % 32 == 0) {
    float sum = 0;
    for (int k = 0; k < 32; k++) sum += sinf(s[threadIdx.x + k]);
    c[I / 32] = sum;
  }
}
K(alone_fast) {
  float sum = warp_sum(sinf(a[I]));
  if (threadIdx.x % 32 == 0) c[I / 32] = sum;
}

K(all_fields_fine) { c[I] = a[3 * I] * a[3 * I + 1] + a[3 * I + 2]; }
K(shifted_fine) { c[I] = a[I + 3]; }
K(many_bins_fine) { atomicAdd(c + I, a[I]); }
K(counter_fine) { if (a[I] < 0.001f) atomicAdd((int *)c, 1); }
K(halving_fine) {
  __shared__ float s[256];
  s[threadIdx.x] = a[I];
  __syncthreads();
  for (int half = 128; half > 0; half /= 2) {
    if (threadIdx.x < half) s[threadIdx.x] += s[threadIdx.x + half];
    __syncthreads();
  }
  if (threadIdx.x == 0) c[blockIdx.x] = s[0];
}

// These show what an atomic costs, by where the lanes of a warp send it.
K(atomic_count) { atomicAdd((int *)c, 1); }
K(atomic_whole_sum) { atomicAdd((int *)c, int(a[I] * 4)); }
K(atomic_8_bins) { atomicAdd((int *)c + int(a[I] * 8), 1); }
K(atomic_65536_bins) { atomicAdd((int *)c + int(a[I] * 65536), 1); }
K(atomic_shared_sum) {
  __shared__ float sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, a[I]);
  __syncthreads();
  if (threadIdx.x == 0) c[blockIdx.x] = sum;
}
K(atomic_shared_4_bins) {
  __shared__ int bins[4];
  if (threadIdx.x < 4) bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(bins + int(a[I] * 4), I % 3);
  __syncthreads();
  if (threadIdx.x < 4) c[blockIdx.x * 4 + threadIdx.x] = bins[threadIdx.x];
}

static int n, repeats;
static float *a, *c;
static const char *only;

template <class A> void run(const char *name, void (*kernel)(const A *, float *, int), dim3 grid, dim3 block) {
  if (only && strcmp(only, name)) return;
  cudaEvent_t start, stop;
  cudaEventCreate(&start), cudaEventCreate(&stop);
  float shortest = 1e30f, ms;
  for (int repeat = 0; repeat < repeats; repeat++) {
    cudaEventRecord(start);
    kernel<<<grid, block>>>((const A *)a, c, n);
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&ms, start, stop);
    shortest = ms < shortest ? ms : shortest;
  }
  printf("%s\t%.1f\n", name, 1000 * shortest);
}

int main(int, char **words) {
  n = atoi(words[1]), repeats = atoi(words[2]), only = words[3];
  size_t count = 8 * size_t(n) * n;
  float *input = (float *)malloc(count * sizeof(float));
  for (size_t i = 0; i < count; i++) input[i] = (unsigned(i * i * 2654435761u + i * 40503u) >> 8) / 16777216.f;
  cudaMalloc(&a, count * sizeof(float)), cudaMalloc(&c, n * n * sizeof(float));
  cudaMemcpy(a, input, count * sizeof(float), cudaMemcpyHostToDevice);
  cudaMemset(c, 0, n * n * sizeof(float));
  dim3 line(n * n / 256), sixteenth(line.x / 16), tiles(n / 32, n / 32), strips(n / 32, n / 8), strip(32, 8);
#define RUN(kernel, grid, block) run(#kernel, kernel, grid, block);
#define PAIR(name, grid, block) RUN(name##_slow, grid, block) RUN(name##_fast, grid, block)
  PAIR(product, strips, strip)
  RUN(transpose_slow, strips, strip) RUN(transpose_fast, tiles, strip)
  PAIR(tile, tiles, strip)
  PAIR(field, line, 256)
  PAIR(paths, line, 256)
  RUN(histogram_slow, line, 256) RUN(histogram_fast, 264, 256)
  RUN(sum_slow, line, 256) RUN(sum_fast, 528, 256)
  RUN(spread_slow, 1, 256) RUN(spread_fast, 1056, 256)
  PAIR(chunks, sixteenth, 256)
  PAIR(registers, sixteenth, 256)
  PAIR(array, sixteenth, 256)
  PAIR(alone, line, 256)
  RUN(all_fields_fine, line, 256) RUN(shifted_fine, line, 256) RUN(many_bins_fine, line, 256)
  RUN(counter_fine, line, 256) RUN(halving_fine, line, 256)
  RUN(atomic_count, line, 256) RUN(atomic_whole_sum, line, 256) RUN(atomic_8_bins, line, 256)
  RUN(atomic_65536_bins, line, 256) RUN(atomic_shared_sum, line, 256) RUN(atomic_shared_4_bins, line, 256)
  return cudaDeviceSynchronize();
}
