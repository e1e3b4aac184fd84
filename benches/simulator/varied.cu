// Kernels of other kinds than the patterns. Usage: varied NAME.
#include <cstdio>
#include <string>

#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void fill(unsigned *data) { data[INDEX] = INDEX * 2654435761u >> 8; }

__global__ void atomics(const unsigned *data, unsigned *bins) {
  __shared__ unsigned own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int shift = 0; shift < 24; shift += 8) atomicAdd(&own[data[INDEX] >> shift & 255], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

__global__ void divergence(const unsigned *data, unsigned *out) {
  unsigned steps = 0;
  for (unsigned n = data[INDEX] % 1000 + 1; n != 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2;
  out[INDEX] = steps;
}

__global__ void bytes(const unsigned char *image, unsigned char *out, int width, int height) {
  int x = INDEX % width, y = INDEX / width, sum = 0;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++) sum += image[min(max(y + dy, 0), height - 1) * width + min(max(x + dx, 0), width - 1)];
  out[INDEX] = sum / 9;
}

__global__ void doubles(const unsigned *data, float *out) {
  double x = data[INDEX] % 1000 / 100.0;
  out[INDEX] = exp(-x * x) * sin(x) / sqrt(1 + x);
}

__global__ void shuffles(const unsigned *data, unsigned *out) {
  unsigned sum = data[INDEX];
  for (int reach = 16; reach > 0; reach /= 2) sum += __shfl_xor_sync(~0u, sum, reach);
  out[INDEX] = sum;
}

__global__ void in_place(unsigned *data, int n) {
  for (int i = INDEX; i < n; i += gridDim.x * blockDim.x) data[i] = 3 * data[i] + 1;
}

int main(int, char **argv) {
  const int n = 1 << 23, blocks = n / 256;
  std::string name = argv[1];
  unsigned *data, *out, first;
  cudaMalloc(&data, n * sizeof *data);
  cudaMalloc(&out, n * sizeof *out);
  cudaMemset(out, 0, 256 * sizeof *out);
  fill<<<blocks, 256>>>(data);
  if (name == "atomics") atomics<<<blocks, 256>>>(data, out);
  if (name == "divergence") divergence<<<blocks / 4, 256>>>(data, out);
  if (name == "bytes") bytes<<<blocks, 256>>>((unsigned char *)data, (unsigned char *)out, 2048, n / 2048);
  if (name == "doubles") doubles<<<blocks, 256>>>(data, (float *)out);
  if (name == "shuffles") shuffles<<<blocks, 256>>>(data, out);
  if (name == "in-place") for (int i = 0; i < 8; i++) in_place<<<64, 256>>>(data, n);
  cudaMemcpy(&first, name == "in-place" ? data : out, sizeof first, cudaMemcpyDeviceToHost);
  printf("%u\n", first);
}
