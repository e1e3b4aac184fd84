// Accesses of many widths and shapes, for which the simulator's counts are held against a profiler's.
#include <stdio.h>
#define K extern "C" __global__ void
#define I (blockIdx.x * blockDim.x + threadIdx.x)
typedef unsigned char byte;
struct Point { float x, y, z; };
struct Body { float mass, rest[7]; };
struct __align__(16) Cell { int id; float heat, wind, rain; };
struct Mixed { char tag; double value; short count; };
__constant__ float weights[8] = {1, 2, 3, 4, 5, 6, 7, 8};

K bytes(const byte *a, byte *c) { c[I] = a[I] + 1; }
K bytes_rgb(const byte *a, byte *c) { c[I] = (a[3 * I] + a[3 * I + 1] + a[3 * I + 2]) / 3; }
K shorts_shifted(const short *a, short *c) { c[I + 1] = a[I + 5]; }
K doubles(const double *a, double *c) { c[I] = 2 * a[I]; }
K doubles_strided(const double *a, double *c) { c[3 * I] = a[2 * I]; }
K doubles_shared_by_halves(const double *a, double *c) { c[I] = a[I % 16]; }
K doubles_in_pairs(const double *a, double *c) { c[I] = a[I / 2]; }
K doubles_one_address(const double *a, double *c) { c[I] = a[blockIdx.x]; }
K float2s_shifted(const float2 *a, float2 *c) { c[I] = a[I + 1]; }
K float4s(const float4 *a, float4 *c) { c[I] = a[I]; }
K float4s_strided(const float4 *a, float4 *c) { c[2 * I] = a[3 * I]; }
K float4s_shifted(const float4 *a, float4 *c) { c[I + 1] = a[I + 1]; }
K float4s_one_address(const float4 *a, float4 *c) { c[I] = a[blockIdx.x]; }
K float4s_shared_by_quarters(const float4 *a, float4 *c) { c[I] = a[I % 8]; }
K struct_of_three(const Point *a, Point *c) { c[I] = a[I]; }
K struct_one_field(const Body *a, float *c) { c[I] = a[I].mass; }
K struct_aligned(const Cell *a, Cell *c) { Cell cell = a[I]; cell.heat += cell.rain; c[I] = cell; }
K struct_mixed(const Mixed *a, double *c) { c[I] = a[I].tag * a[I].value + a[I].count; }
K partial_warps(const float *a, float *c) { c[I] = a[I]; }
K odd_lanes(const float *a, float *c) { if (I % 2) c[I] = a[I]; }
K ragged_end(const float *a, float *c) { if (I < 1001) c[I] = a[I]; }
K reversed(const float *a, float *c) { c[I] = a[4095 - I]; }
K gathered(const float *a, float *c) { c[I] = a[I * 2654435761u >> 22]; }
K grid_stride(const float *__restrict__ a, float *__restrict__ c) {
  for (int i = I; i < 10000; i += gridDim.x * blockDim.x) c[i] = a[i];
}
K constants(const float *a, float *c) { c[I] = a[I] * weights[I % 8]; }
K two_paths(const float *a, float *c) {
  if (I % 3 == 0) c[I] = a[I]; else for (int k = 0; k < I % 5; k++) c[8192 + I] += a[k * 100 + I];
}
K stencil_16x16(const float *a, float *c) {
  int at = (blockIdx.y * 16 + threadIdx.y + 1) * 100 + blockIdx.x * 16 + threadIdx.x + 1;
  c[at] = a[at - 1] + a[at + 1] + a[at - 100] + a[at + 100];
}
K block_7x5(const float *a, float *c) {
  int at = (blockIdx.y * 5 + threadIdx.y) * 35 + blockIdx.x * 7 + threadIdx.x;
  c[at] = a[at];
}
K block_4x4x4(const double *a, double *c) {
  int at = (threadIdx.z * 4 + threadIdx.y) * 64 + blockIdx.x * 4 + threadIdx.x;
  c[at] = a[at];
}

// Each thread stores its own element of a shared array, and loads the one that `from` names.
#define THROUGH(name, T, from)                      \
  K name(const T *a, T *c) {                        \
    __shared__ T s[256];                            \
    int t = threadIdx.x;                            \
    s[t] = a[I];                                    \
    __syncthreads();                                \
    c[I] = s[(from) % 256];                         \
  }
THROUGH(shared_bytes, byte, 255 - t)
THROUGH(shared_every_second, float, 2 * t)
THROUGH(shared_every_third, float, 3 * t)
THROUGH(shared_column_of_16, float, t % 16 * 16 + t / 16)
THROUGH(shared_doubles, double, t + 32)
THROUGH(shared_doubles_strided, double, 2 * t)
THROUGH(shared_doubles_one_address, double, blockIdx.x)
THROUGH(shared_doubles_by_halves, double, t % 16)
THROUGH(shared_doubles_in_pairs, double, t / 2)
THROUGH(shared_float4s, float4, t + 32)
THROUGH(shared_float4s_strided, float4, 4 * t)
THROUGH(shared_float4s_one_address, float4, blockIdx.x)
THROUGH(shared_float4s_by_quarters, float4, t % 8)
THROUGH(shared_float4s_in_pairs, float4, t / 2)
THROUGH(shared_float4s_by_rows, float4, t / 16)

template <class A, class C> void run(void (*kernel)(const A *, C *), dim3 grid = 16, dim3 block = 256) {
  void *a, *c;
  cudaMalloc(&a, 1 << 20), cudaMalloc(&c, 1 << 20);
  cudaMemset(a, 0, 1 << 20), cudaMemset(c, 0, 1 << 20);
  kernel<<<grid, block>>>((A *)a, (C *)c);
  if (cudaDeviceSynchronize()) puts("failed");
  cudaFree(a), cudaFree(c);
}

int main() {
  run(bytes), run(bytes_rgb), run(shorts_shifted);
  run(doubles), run(doubles_strided), run(doubles_shared_by_halves), run(doubles_in_pairs), run(doubles_one_address);
  run(float2s_shifted), run(float4s), run(float4s_strided), run(float4s_shifted);
  run(float4s_one_address), run(float4s_shared_by_quarters);
  run(struct_of_three), run(struct_one_field), run(struct_aligned), run(struct_mixed);
  run(partial_warps, 20, 50), run(odd_lanes), run(ragged_end), run(reversed), run(gathered);
  run(grid_stride), run(constants), run(two_paths);
  run(stencil_16x16, dim3(6, 6), dim3(16, 16)), run(block_7x5, dim3(5, 4), dim3(7, 5)), run(block_4x4x4, 16, dim3(4, 4, 4));
  run(shared_bytes), run(shared_every_second), run(shared_every_third), run(shared_column_of_16);
  run(shared_doubles), run(shared_doubles_strided), run(shared_doubles_one_address);
  run(shared_doubles_by_halves), run(shared_doubles_in_pairs);
  run(shared_float4s), run(shared_float4s_strided), run(shared_float4s_one_address);
  run(shared_float4s_by_quarters), run(shared_float4s_in_pairs), run(shared_float4s_by_rows);
}
