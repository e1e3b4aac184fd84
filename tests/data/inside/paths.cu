// Values that travel: through shuffles, calls, local arrays, structs, copies and the host.
#include <cuda_runtime.h>

struct Body { float mass; int cell[2]; };
__device__ int table[2][3] = {{1, 2, 3}, {4, 5, 6}};

__global__ void pair(const int *in, int *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[2 * i] + in[2 * i + 1];
}

__device__ __noinline__ int second(int unused, int used) { return used + 1; }

__global__ void mix(const int *in, int *out, Body *bodies) {
  int t = threadIdx.x, own[4];
  for (int k = 0; k < 4; k++) own[k] = in[10 * k + t];
  out[t] = own[t % 4];
  out[32 + t] = second(in[100], in[101]);
  out[64 + t] = __shfl_down_sync(~0u, in[t], 3);
  if (in[200 + t] > 2100) out[96 + t] = 7;
  bodies[t].cell[1] = table[1][t % 3];
}

__global__ void fill(float4 *wide, const float4 *from) {
  float4 v = from[threadIdx.x];
  wide[threadIdx.x] = make_float4(v.w, v.z, v.y, v.x);
}

int main() {
  int in[256], back[128];
  for (int i = 0; i < 256; i++) in[i] = 10 * i;
  int *d_in, *d_sums, *d_copy, *d_again, *d_mixed;
  Body *d_bodies;
  float4 *d_wide, *managed;
  cudaMalloc(&d_in, sizeof in);
  cudaMalloc(&d_sums, sizeof back);
  cudaMalloc(&d_copy, sizeof back);
  cudaMalloc(&d_again, sizeof back);
  cudaMalloc(&d_mixed, sizeof back);
  cudaMalloc(&d_bodies, 32 * sizeof(Body));
  cudaMalloc(&d_wide, 32 * sizeof(float4));
  cudaMallocManaged(&managed, 32 * sizeof(float4));
  cudaMemcpy(d_in, in, sizeof in, cudaMemcpyHostToDevice);
  pair<<<4, 32>>>(d_in, d_sums);
  cudaMemcpy(d_copy, d_sums, sizeof back, cudaMemcpyDeviceToDevice);
  cudaMemcpy(back, d_copy, sizeof back, cudaMemcpyDeviceToHost);
  cudaMemcpy(d_again, back, sizeof back, cudaMemcpyHostToDevice);
  mix<<<1, 32>>>(d_in, d_mixed, d_bodies);
  cudaDeviceSynchronize();
  for (int i = 0; i < 32; i++) managed[i] = make_float4(i, i + 0.25f, i + 0.5f, i + 0.75f);
  fill<<<1, 32>>>(d_wide, managed);
  return cudaDeviceSynchronize();
}
