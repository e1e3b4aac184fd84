// Turns a video into its negative. One stream uploads, and another computes.
#include "video.h"

__global__ void invert(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 1 - in[i];
}

int main() {
  Video v(wb::param("n", 1920 * 1080), wb::param("frames", 8),
          wb::param("seed", 1));
  float *d_in, *d_out;
  CUDA_CHECK(cudaMalloc(&d_in, v.bytes));
  CUDA_CHECK(cudaMalloc(&d_out, v.bytes));
  CUDA_CHECK(cudaMemset(d_in, 0, v.bytes));
  cudaStream_t upload, compute;
  CUDA_CHECK(cudaStreamCreate(&upload));
  CUDA_CHECK(cudaStreamCreate(&compute));
  cudaEvent_t arrived;
  CUDA_CHECK(cudaEventCreate(&arrived));

  int grid = (v.n + 255) / 256;
  for (int frame = 0; frame < v.frames; frame++) {
    int at = frame * v.n;
    CUDA_CHECK(cudaMemcpyAsync(d_in + at, v.in + at, v.frame_bytes,
                               cudaMemcpyHostToDevice, upload));
    CUDA_CHECK(cudaEventRecord(arrived, upload));
    CUDA_CHECK(cudaStreamWaitEvent(compute, arrived));
    invert<<<grid, 256, 0, compute>>>(d_in + at, d_out + at, v.n);
    CUDA_CHECK(cudaGetLastError());
  }
  CUDA_CHECK(cudaStreamSynchronize(compute));

  CUDA_CHECK(cudaMemcpy(v.out, d_out, v.bytes, cudaMemcpyDeviceToHost));
  wb::check("out", v.out, v.want, v.count);
  CUDA_CHECK(cudaEventDestroy(arrived));
  CUDA_CHECK(cudaStreamDestroy(upload));
  CUDA_CHECK(cudaStreamDestroy(compute));
  cudaFree(d_in), cudaFree(d_out), cudaFreeHost(v.in), cudaFreeHost(v.out);
}
