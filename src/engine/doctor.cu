// One real kernel, then how fast memory moves.
#include "workbench.h"

__global__ void square(int *values) { values[threadIdx.x] = threadIdx.x * threadIdx.x; }

// `passes` is how often each byte crosses a bus.
void measure(const char *name, void *to, void *from, size_t bytes, int passes) {
  cudaEvent_t start, end;
  cudaEventCreate(&start), cudaEventCreate(&end);
  cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
  cudaEventRecord(start);
  for (int k = 0; k < 3; k++) cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
  cudaEventRecord(end), cudaEventSynchronize(end);
  float ms = 0;
  cudaEventElapsedTime(&ms, start, end);
  if (ms > 0) wb::report(name, 3.0 * passes * bytes / ms / 1e6, "GB/s");
}

int main() {
  int got[256], want[256], *values;
  for (int i = 0; i < 256; i++) want[i] = i * i;
  cudaMalloc(&values, sizeof got);
  square<<<1, 256>>>(values);
  cudaMemcpy(got, values, sizeof got, cudaMemcpyDeviceToHost);
  wb::check("squares", got, want, 256);

  size_t bytes = wb::param("mib", 128) << 20;
  if (bytes == 0) return 0;
  char *pageable = (char *)memset(malloc(bytes), 1, bytes), *pinned, *a, *b;
  cudaMallocHost(&pinned, bytes), cudaMalloc(&a, bytes), cudaMalloc(&b, bytes);
  measure("pageable", a, pageable, bytes, 1);
  measure("pinned", a, pinned, bytes, 1);
  measure("device", b, a, bytes, 2);
}
