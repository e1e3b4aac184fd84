#include <cstdio>
#include <cuda_fp16.h>

__global__ void scale(__half2 *pairs) {
  pairs[threadIdx.x] = __hfma2(__floats2half2_rn(threadIdx.x, 0.1f), __float2half2_rn(1.1f), __float2half2_rn(3));
}

static void CUDART_CB show(void *pairs) {
  __half2 last = static_cast<__half2 *>(pairs)[31];
  printf("%g %g\n", __low2float(last), __high2float(last));
}

int main() {
  __half2 *pairs;
  cudaStream_t stream;
  cudaMallocHost(&pairs, 32 * sizeof *pairs);
  cudaStreamCreate(&stream);
  scale<<<1, 32, 0, stream>>>(pairs);
  cudaLaunchHostFunc(stream, show, pairs);
  printf("%d\n", cudaStreamSynchronize(stream));
}
