// What nvcc includes for every program.
#include <cuda_runtime.h>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <new>
#include <utility>

#include "__wb_hooks.h"

// A kernel's stub must stay, since the runtime knows the kernel by its address.
#undef __global__
#define __global__ __attribute__((used, noinline))
#define __WB_DEVICE_ONLY __attribute__((error("a __device__ function")))

// What nvcc turns <<<>>> into.
extern "C" unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, cudaStream_t = 0);
extern "C" cudaError_t __cudaPopCallConfiguration(dim3 *, dim3 *, size_t *, void *);

namespace __wb {
// The body of every stub. The worker has put the stub's address in `*stub`.
template <class... T> void launch(const void *volatile *__stub, T &...__arguments) {
  void *__values[] = {(void *)__builtin_addressof(__arguments)..., 0};
  dim3 __grid, __block;
  size_t __shared;
  cudaStream_t __stream;
  if (__cudaPopCallConfiguration(&__grid, &__block, &__shared, &__stream) == cudaSuccess)
    ::cudaLaunchKernel(*__stub, __grid, __block, __values, __shared, __stream);
}
}  // namespace __wb
