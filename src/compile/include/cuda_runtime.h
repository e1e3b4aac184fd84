// The part of the CUDA runtime API that the workbench supports. Each function notes its caller's
// line and forwards to the runtime in src/runtime.
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__
#pragma GCC system_header

// nvcc includes these for every program.
#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "runtime_types.h"
#include "runtime_bridge.h"

#define __host__
#define __device__
#define __global__
#define __constant__
#define __shared__
#define __managed__
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline
#define __align__(n) __attribute__((aligned(n)))
#define __WB_DEVICE_ONLY __attribute__((error("a __device__ function cannot be called from host code")))
#define __CUDACC__ 1
#define __NVCC__ 1
#define CUDARTAPI

#define WB_CALLER , __wb::Site caller = __wb::here()
#define __WB_API(name, ...) inline cudaError_t name(__VA_ARGS__ WB_CALLER)
#define __WB_API0(name) inline cudaError_t name(__wb::Site caller = __wb::here())
#define __WB_AT (__wb::Caller{__func__, caller})

// Memory
template <class T> __WB_API(cudaMalloc, T **p, size_t bytes) { return wb_allocate(__WB_AT, __wb::Device, (void **)p, bytes); }
template <class T> __WB_API(cudaMallocAsync, T **p, size_t bytes, cudaStream_t) { return wb_allocate(__WB_AT, __wb::Device, (void **)p, bytes); }
template <class T> __WB_API(cudaMallocManaged, T **p, size_t bytes, unsigned = 1) { return wb_allocate(__WB_AT, __wb::Managed, (void **)p, bytes); }
template <class T> __WB_API(cudaMallocHost, T **p, size_t bytes, unsigned = 0) { return wb_allocate(__WB_AT, __wb::Pinned, (void **)p, bytes); }
template <class T> __WB_API(cudaHostAlloc, T **p, size_t bytes, unsigned) { return wb_allocate(__WB_AT, __wb::Pinned, (void **)p, bytes); }
template <class T> __WB_API(cudaMallocPitch, T **p, size_t *pitch, size_t width, size_t height) {
  *pitch = (width + 511) / 512 * 512;
  return wb_allocate(__WB_AT, __wb::Device, (void **)p, *pitch * height);
}
// With unified addressing, pinned memory has one address on both sides.
template <class T> __WB_API(cudaHostGetDevicePointer, T **device, void *host, unsigned) { return *device = (T *)host, cudaSuccess; }
__WB_API(cudaFree, void *p) { return wb_free(__WB_AT, __wb::Device, p); }
__WB_API(cudaFreeAsync, void *p, cudaStream_t) { return wb_free(__WB_AT, __wb::Device, p); }
__WB_API(cudaFreeHost, void *p) { return wb_free(__WB_AT, __wb::Pinned, p); }
__WB_API(cudaHostRegister, void *p, size_t bytes, unsigned) { return wb_register_host(__WB_AT, p, bytes, true); }
__WB_API(cudaHostUnregister, void *p) { return wb_register_host(__WB_AT, p, 0, false); }
__WB_API(cudaMemGetInfo, size_t *free, size_t *total) { return wb_memory_info(__WB_AT, free, total); }
__WB_API(cudaMemPrefetchAsync, const void *p, size_t bytes, int device, cudaStream_t s = 0) { return wb_prefetch(__WB_AT, p, bytes, device < 0, s); }
__WB_API(cudaMemPrefetchAsync, const void *p, size_t bytes, cudaMemLocation to, unsigned, cudaStream_t s = 0) {
  return wb_prefetch(__WB_AT, p, bytes, to.type != cudaMemLocationTypeDevice, s);
}

// Copies
__WB_API(cudaMemcpy, void *to, const void *from, size_t bytes, cudaMemcpyKind kind) {
  return __wb::copy(__WB_AT, {to, bytes, from, bytes, bytes, 1, kind, false, 0});
}
__WB_API(cudaMemcpyAsync, void *to, const void *from, size_t bytes, cudaMemcpyKind kind, cudaStream_t s = 0) {
  return __wb::copy(__WB_AT, {to, bytes, from, bytes, bytes, 1, kind, true, s});
}
__WB_API(cudaMemcpy2D, void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height, cudaMemcpyKind kind) {
  return __wb::copy(__WB_AT, {to, to_pitch, from, from_pitch, width, height, kind, false, 0});
}
__WB_API(cudaMemcpy2DAsync, void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t s = 0) {
  return __wb::copy(__WB_AT, {to, to_pitch, from, from_pitch, width, height, kind, true, s});
}
template <class T> __WB_API(cudaMemcpyToSymbol, const T &symbol, const void *from, size_t bytes, size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return __wb::copy_symbol(__WB_AT, {(void *)__wb::address(symbol), bytes, from, bytes, bytes, 1, kind, false, 0}, true, offset);
}
template <class T> __WB_API(cudaMemcpyToSymbolAsync, const T &symbol, const void *from, size_t bytes, size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t s = 0) {
  return __wb::copy_symbol(__WB_AT, {(void *)__wb::address(symbol), bytes, from, bytes, bytes, 1, kind, true, s}, true, offset);
}
template <class T> __WB_API(cudaMemcpyFromSymbol, void *to, const T &symbol, size_t bytes, size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return __wb::copy_symbol(__WB_AT, {to, bytes, __wb::address(symbol), bytes, bytes, 1, kind, false, 0}, false, offset);
}
template <class T> __WB_API(cudaMemcpyFromSymbolAsync, void *to, const T &symbol, size_t bytes, size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t s = 0) {
  return __wb::copy_symbol(__WB_AT, {to, bytes, __wb::address(symbol), bytes, bytes, 1, kind, true, s}, false, offset);
}
template <class T> __WB_API(cudaGetSymbolAddress, void **p, const T &symbol) { return wb_symbol(__WB_AT, __wb::address(symbol), p, 0); }
template <class T> __WB_API(cudaGetSymbolSize, size_t *bytes, const T &symbol) { return wb_symbol(__WB_AT, __wb::address(symbol), 0, bytes); }
__WB_API(cudaMemset, void *to, int value, size_t bytes) { return wb_fill(__WB_AT, to, value, bytes, false, 0); }
__WB_API(cudaMemset2D, void *to, size_t pitch, int value, size_t width, size_t height) {
  cudaError_t code = cudaSuccess;
  for (size_t row = 0; row < height && !code; row++) code = wb_fill(__WB_AT, (char *)to + row * pitch, value, width, false, 0);
  return code;
}
__WB_API(cudaMemsetAsync, void *to, int value, size_t bytes, cudaStream_t s = 0) { return wb_fill(__WB_AT, to, value, bytes, true, s); }

// Streams and events
__WB_API0(cudaDeviceSynchronize) { return wb_wait(__WB_AT, __wb::WholeDevice, 0, false); }
__WB_API0(cudaThreadSynchronize) { return wb_wait(__WB_AT, __wb::WholeDevice, 0, false); }
__WB_API(cudaStreamSynchronize, cudaStream_t s) { return wb_wait(__WB_AT, __wb::OneStream, s, false); }
__WB_API(cudaStreamQuery, cudaStream_t s) { return wb_wait(__WB_AT, __wb::OneStream, s, true); }
__WB_API(cudaEventSynchronize, cudaEvent_t e) { return wb_wait(__WB_AT, __wb::OneEvent, e, false); }
__WB_API(cudaEventQuery, cudaEvent_t e) { return wb_wait(__WB_AT, __wb::OneEvent, e, true); }
__WB_API(cudaStreamCreate, cudaStream_t *s) { return wb_create_stream(__WB_AT, s, 0, 0); }
__WB_API(cudaStreamCreateWithFlags, cudaStream_t *s, unsigned flags) { return wb_create_stream(__WB_AT, s, flags, 0); }
__WB_API(cudaStreamCreateWithPriority, cudaStream_t *s, unsigned flags, int priority) { return wb_create_stream(__WB_AT, s, flags, priority); }
__WB_API(cudaStreamDestroy, cudaStream_t s) { return wb_destroy(__WB_AT, __wb::OneStream, s); }
__WB_API(cudaStreamWaitEvent, cudaStream_t s, cudaEvent_t e, unsigned = 0) { return wb_stream_wait_event(__WB_AT, s, e); }
__WB_API(cudaEventCreate, cudaEvent_t *e, unsigned flags = 0) { return wb_create_event(__WB_AT, e, flags); }
__WB_API(cudaEventCreateWithFlags, cudaEvent_t *e, unsigned flags) { return wb_create_event(__WB_AT, e, flags); }
__WB_API(cudaEventDestroy, cudaEvent_t e) { return wb_destroy(__WB_AT, __wb::OneEvent, e); }
__WB_API(cudaEventRecord, cudaEvent_t e, cudaStream_t s = 0) { return wb_record_event(__WB_AT, e, s); }
__WB_API(cudaEventElapsedTime, float *ms, cudaEvent_t start, cudaEvent_t end) { return wb_elapsed(__WB_AT, ms, start, end); }

// Errors
__WB_API0(cudaGetLastError) { return wb_last_error(__WB_AT, true); }
__WB_API0(cudaPeekAtLastError) { return wb_last_error(__WB_AT, false); }
inline const char *cudaGetErrorName(cudaError_t code) { return wb_error_text(code, true); }
inline const char *cudaGetErrorString(cudaError_t code) { return wb_error_text(code, false); }

// The device. A program sees one, the one that `--device` chose.
__WB_API(cudaSetDevice, int device) { return wb_select_device(__WB_AT, device); }
__WB_API(cudaGetDevice, int *device) { return *device = 0, wb_select_device(__WB_AT, 0); }
__WB_API(cudaGetDeviceCount, int *count) { return *count = 1, wb_select_device(__WB_AT, 0); }
__WB_API(cudaDriverGetVersion, int *version) { return wb_describe_device(__WB_AT, 0, 0, 0, version); }
__WB_API(cudaRuntimeGetVersion, int *version) { return *version = CUDART_VERSION, cudaSuccess; }
__WB_API(cudaDeviceGetAttribute, int *value, cudaDeviceAttr attribute, int device) {
  return *value = wb_attribute(attribute), wb_select_device(__WB_AT, device);
}
__WB_API(cudaGetDeviceProperties, cudaDeviceProp *p, int device) {
#define __WB_FIELD(name, number, field) p->field = wb_attribute(number);
  __WB_ATTRIBUTES(__WB_FIELD)
  return wb_describe_device(__WB_AT, device, p->name, &p->totalGlobalMem, 0);
}
__WB_API(cudaDeviceSetLimit, cudaLimit limit, size_t value) { return wb_set_limit(__WB_AT, limit, value); }
__WB_API0(cudaDeviceReset) { return wb_reset(__WB_AT); }
__WB_API0(cudaThreadExit) { return wb_reset(__WB_AT); }

// Hints. They change no result, so they are traced and not passed on.
#define __WB_HINT { return wb_select_device(__WB_AT, 0); }
__WB_API(cudaSetDeviceFlags, unsigned) __WB_HINT
__WB_API(cudaDeviceSetCacheConfig, cudaFuncCache) __WB_HINT
__WB_API(cudaDeviceSetSharedMemConfig, cudaSharedMemConfig) __WB_HINT
// Banks have had this size on every card since Maxwell.
__WB_API(cudaDeviceGetSharedMemConfig, cudaSharedMemConfig *config) { return *config = cudaSharedMemBankSizeFourByte, wb_select_device(__WB_AT, 0); }
__WB_API(cudaMemAdvise, const void *, size_t, cudaMemoryAdvise, int) __WB_HINT
__WB_API(cudaMemAdvise, const void *, size_t, cudaMemoryAdvise, cudaMemLocation) __WB_HINT
__WB_API0(cudaProfilerStart) __WB_HINT
__WB_API0(cudaProfilerStop) __WB_HINT
template <class F> __WB_API(cudaFuncSetCacheConfig, F *, cudaFuncCache) __WB_HINT
template <class F> __WB_API(cudaFuncSetSharedMemConfig, F *, cudaSharedMemConfig) __WB_HINT

// Kernels
template <class F> __WB_API(cudaFuncSetAttribute, F *kernel, cudaFuncAttribute attribute, int value) {
  return wb_kernel_attribute(__WB_AT, (const void *)kernel, attribute, &value, true);
}
template <class F> __WB_API(cudaFuncGetAttributes, cudaFuncAttributes *out, F *kernel) {
  int v[9] = {};
  cudaError_t code = cudaSuccess;
  for (int a = 0; a < 9 && !code; a++) code = wb_kernel_attribute(__WB_AT, (const void *)kernel, a, v + a, false);
  *out = {size_t(v[1]), size_t(v[2]), size_t(v[3]), v[0], v[4], v[5], v[6], v[8]};
  return code;
}
template <class F> __WB_API(cudaOccupancyMaxActiveBlocksPerMultiprocessor, int *blocks, F *kernel, int threads, size_t shared_bytes) {
  return wb_occupancy(__WB_AT, (const void *)kernel, threads, shared_bytes, blocks);
}
template <class F> __WB_API(cudaOccupancyMaxPotentialBlockSize, int *grid, int *block, F *kernel, size_t shared_bytes = 0, int most = 0) {
  int limit = 0, best = 0, blocks = 0;
  cudaError_t code = wb_kernel_attribute(__WB_AT, (const void *)kernel, 0, &limit, false);
  for (int threads = most && most < limit ? most : limit; threads > 0 && !code; threads = (threads - 1) / 32 * 32) {
    code = wb_occupancy(__WB_AT, (const void *)kernel, threads, shared_bytes, &blocks);
    if (blocks * threads > best) best = blocks * threads, *block = threads, *grid = blocks * wb_attribute(cudaDevAttrMultiProcessorCount);
  }
  return code;
}
template <class F> __WB_API(cudaLaunchKernel, F *kernel, dim3 grid, dim3 block, void **values, size_t shared_bytes = 0, cudaStream_t s = 0) {
  return __wb::launch_by_address(__WB_AT, {caller, grid, block, shared_bytes, s, false}, (const void *)kernel, values);
}
template <class F> __WB_API(cudaLaunchCooperativeKernel, F *kernel, dim3 grid, dim3 block, void **values, size_t shared_bytes = 0, cudaStream_t s = 0) {
  return __wb::launch_by_address(__WB_AT, {caller, grid, block, shared_bytes, s, true}, (const void *)kernel, values);
}

// nvcc gives host code these as well.
#define __WB_MIN_MAX(R, A, B)                                        \
  inline R min(A a, B b) { return (R)b < (R)a || a != a ? b : a; }   \
  inline R max(A a, B b) { return (R)b > (R)a || a != a ? b : a; }
#define __WB_MIXED(A, B) __WB_MIN_MAX(A, A, A) __WB_MIN_MAX(B, B, B) __WB_MIN_MAX(B, A, B) __WB_MIN_MAX(B, B, A)
__WB_MIXED(int, unsigned) __WB_MIXED(long, unsigned long) __WB_MIXED(long long, unsigned long long) __WB_MIXED(float, double)
#if !__GLIBC_PREREQ(2, 42)
inline float rsqrtf(float x) { return 1 / __builtin_sqrtf(x); }
inline double rsqrt(double x) { return 1 / __builtin_sqrt(x); }
#endif

#endif
