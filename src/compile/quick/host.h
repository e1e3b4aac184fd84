// What nvcc includes for every program.
#include <channel_descriptor.h>
#include <driver_functions.h>
#include <library_types.h>
#include <vector_functions.h>
// cuda_runtime.h keeps some overloads for nvcc, such as the one that takes a symbol's address, and
// without them a call could mean something else. The guards keep out what only nvcc can read.
#define __HOST_CONFIG_H__
#define __COMMON_FUNCTIONS_H__
#define __DEVICE_FUNCTIONS_H__
#define __DEVICE_LAUNCH_PARAMETERS_H__
#define __CUDACC__
#include <cuda_runtime.h>
#undef __CUDACC__
#undef __DEVICE_LAUNCH_PARAMETERS_H__

// The special functions of libstdc++ take as long to compile as all the rest. A program that names
// one is left to nvcc. These are the headers that they would have brought in.
#if __has_include(<bits/specfun.h>) && __cplusplus >= 201703L
#define _GLIBCXX_BITS_SPECFUN_H 1
#include <bits/stl_algobase.h>
#include <limits>
#include <type_traits>
#endif

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <new>
#include <utility>

#include "__wb_hooks.h"

// nvcc offers these to host code too.
#define __WB_EXTREMES(R, A, B, least, most) \
  static inline R min(A __a, B __b) { R __x = __a, __y = __b; return least; } \
  static inline R max(A __a, B __b) { R __x = __a, __y = __b; return most; }
#define __WB_WHOLE(R, A, B) __WB_EXTREMES(R, A, B, __x < __y ? __x : __y, __x > __y ? __x : __y)
#define __WB_REAL(R, A, B) __WB_EXTREMES(R, A, B, fmin(__x, __y), fmax(__x, __y))
#define __WB_PAIRS(define, Narrow, Wide) \
  define(Narrow, Narrow, Narrow) define(Wide, Wide, Wide) define(Wide, Narrow, Wide) define(Wide, Wide, Narrow)
__WB_PAIRS(__WB_WHOLE, int, unsigned)
__WB_PAIRS(__WB_WHOLE, long, unsigned long)
__WB_PAIRS(__WB_WHOLE, long long, unsigned long long)
__WB_PAIRS(__WB_REAL, float, double)

// A kernel's stub must stay, since the runtime knows the kernel by its address.
#undef __global__
#define __global__ __attribute__((used, noinline))
#define __WB_DEVICE_ONLY __attribute__((error("a __device__ function")))

// What nvcc turns <<<>>> into.
extern "C" unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, cudaStream_t = 0);
extern "C" cudaError_t __cudaPopCallConfiguration(dim3 *, dim3 *, size_t *, void *);

// From CUDA 13 on, nvcc launches by a handle that it asks for once, which spares the runtime a search.
#if CUDART_VERSION >= 13000 && !defined(__CUDART_API_PER_THREAD_DEFAULT_STREAM)
#define __WB_HANDLES
extern "C" cudaError_t __cudaGetKernel(cudaKernel_t *, const void *);
extern "C" cudaError_t __cudaLaunchKernel(cudaKernel_t, dim3, dim3, void **, size_t, cudaStream_t);
#endif

namespace __wb {
// The worker has put the stub's address in `__stub`.
struct __kernel_t { const void *volatile __stub; struct CUkern_st *__handle; };

// The body of every stub.
template <class... T> void launch(__kernel_t *__kernel, T &...__arguments) {
  void *__values[] = {(void *)__builtin_addressof(__arguments)..., 0};
  dim3 __grid, __block;
  size_t __shared;
  cudaStream_t __stream;
  if (__cudaPopCallConfiguration(&__grid, &__block, &__shared, &__stream) != cudaSuccess) return;
#ifdef __WB_HANDLES
  if (__kernel->__handle || __cudaGetKernel(&__kernel->__handle, __kernel->__stub) == cudaSuccess)
    return (void)__cudaLaunchKernel(__kernel->__handle, __grid, __block, __values, __shared, __stream);
#endif
  ::cudaLaunchKernel(__kernel->__stub, __grid, __block, __values, __shared, __stream);
}
}  // namespace __wb
