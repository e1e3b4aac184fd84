// The CUDA language, for a compiler that knows only C++. It is parsed on every build, so it holds
// declarations: the definitions are in support.cpp, where a return address names the caller's line.
#include "device_libc.h"

#define __CUDA_ARCH__ 900
#define __CUDACC__ 1
#define __NVCC__ 1

// A variable this far from its neighbours cannot be overrun into them.
#define __wb_apart __attribute__((aligned(65536)))
// The worker finds tagged variables in the symbol table.
#define __shared__ static __wb_apart __attribute__((abi_tag("wb_shared")))
#define __wb_bounds(threads, ...) \
  static char __wb_bound[threads] __attribute__((used, abi_tag("wb_bound")));
#define __constant__ __wb_apart
#define __managed__ __wb_apart
#define __global__
#define __host__
#ifdef WB_INLINE
#define __device__ __attribute__((always_inline))
#else
#define __device__
#endif
#define __forceinline__ inline
#define __noinline__
#define __grid_constant__
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __wb_const const
#define __wb_inline inline __attribute__((always_inline))

#include "vector_types.h"

// Reads of a constant are not watched, which saves time.
#pragma GCC visibility push(default)
extern const uint3 threadIdx asm("wb_sim_thread_index");
extern const uint3 blockDim asm("wb_sim_block_size");
extern const uint3 gridDim asm("wb_sim_grid_size");
extern const uint3 blockIdx asm("wb_sim_block_index");
extern "C" void wb_sim_return();
#pragma GCC visibility pop
static const int warpSize = 32;

namespace __wb {
// With those in support.cpp, these keep everything else away from the program's variables.
static char first_zeroed __wb_apart __attribute__((used));
static char first_set __wb_apart __attribute__((used)) = 1;

void *dynamic_shared(const char *name);
struct DynamicShared {
  const char *name;
  template <class T> __attribute__((no_sanitize("thread"))) operator T &() const {
    return *(T *)dynamic_shared(name);
  }
};
[[noreturn]] void fail(const char *test, const char *file, int line, const char *function);
}  // namespace __wb

void __syncthreads();
int __syncthreads_count(int), __syncthreads_and(int), __syncthreads_or(int);
void __threadfence(), __threadfence_block(), __threadfence_system();
void __syncwarp(unsigned mask = ~0u), __nanosleep(unsigned);
unsigned __activemask(), __ballot_sync(unsigned, int);
int __all_sync(unsigned, int), __any_sync(unsigned, int), __uni_sync(unsigned, int);
[[noreturn]] void __trap();

#define WB_INTEGERS(X) X(int) X(unsigned) X(long) X(unsigned long) X(long long) X(unsigned long long)
#define WB_NUMBERS(X) WB_INTEGERS(X) X(float) X(double)
#define WB_WARP(T)                                                                               \
  T __shfl_sync(unsigned, T, int, int = 32), __shfl_xor_sync(unsigned, T, int, int = 32);        \
  T __shfl_up_sync(unsigned, T, unsigned, int = 32), __shfl_down_sync(unsigned, T, unsigned, int = 32); \
  unsigned __match_any_sync(unsigned, T), __match_all_sync(unsigned, T, int *);
WB_NUMBERS(WB_WARP)
int __reduce_add_sync(unsigned, int), __reduce_min_sync(unsigned, int), __reduce_max_sync(unsigned, int);
unsigned __reduce_add_sync(unsigned, unsigned), __reduce_min_sync(unsigned, unsigned),
    __reduce_max_sync(unsigned, unsigned), __reduce_and_sync(unsigned, unsigned),
    __reduce_or_sync(unsigned, unsigned), __reduce_xor_sync(unsigned, unsigned);

// Exactly the overloads that CUDA has: X(name, type, new value from `old` and `value`, role).
#define WB_BITWISE(X, T) \
  X(And, T, old & value, Tests) X(Or, T, old | value, Tests) X(Xor, T, old ^ value, Adds)
#define WB_ORDERED(X, T) \
  X(Min, T, value < old ? value : old, Tests) X(Max, T, value > old ? value : old, Tests)
#define WB_WHOLE(X, T) \
  X(Add, T, old + value, Adds) X(Exch, T, value, Replaces) WB_BITWISE(X, T) WB_ORDERED(X, T)
#define WB_ATOMICS(X)                                                              \
  WB_WHOLE(X, int) WB_WHOLE(X, unsigned) WB_WHOLE(X, unsigned long long)           \
  WB_BITWISE(X, long long) WB_ORDERED(X, long long)                                \
  X(Sub, int, old - value, Adds) X(Sub, unsigned, old - value, Adds)               \
  X(Add, float, old + value, Adds) X(Add, double, old + value, Adds)               \
  X(Exch, float, value, Replaces) X(Inc, unsigned, old >= value ? 0 : old + 1, Adds) \
  X(Dec, unsigned, old == 0 || old > value ? value : old - 1, Adds)
#define WB_SWAPS(X) X(int) X(unsigned) X(unsigned long long) X(unsigned short)
#define WB_ATOMIC(name, T, ...) \
  T atomic##name(T *, T), atomic##name##_block(T *, T), atomic##name##_system(T *, T);
#define WB_SWAP(T) T atomicCAS(T *, T, T), atomicCAS_block(T *, T, T), atomicCAS_system(T *, T, T);
WB_ATOMICS(WB_ATOMIC)
WB_SWAPS(WB_SWAP)

#define __ldg(pointer) (*(pointer))
#define __ldca __ldg
#define __ldcg __ldg
#define __ldcs __ldg

long long clock64();
extern "C" {
clock_t clock() asm("wb_clock");
int printf(const char *, ...) asm("wb_printf");
void *malloc(size_t) asm("wb_malloc");
void free(void *) asm("wb_free");
void *memcpy(void *, const void *, size_t), *memset(void *, int, size_t);
}
__wb_inline void *operator new(size_t, void *place) noexcept { return place; }

#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) \
  ((__VA_ARGS__) ? (void)0 : __wb::fail(#__VA_ARGS__, __FILE__, __LINE__, __PRETTY_FUNCTION__))
#endif

// The tables that end the generated file, and that the worker reads.
namespace __wb {
struct Kernel {
  const char *signature, *name;
  void *function;
  void (*call)(void *function, void **arguments);
};
struct Variable {
  const char *name;
  const volatile void *address;
  size_t bytes, element_bytes;
};

#define __wb_unwatched __attribute__((no_sanitize("thread", "alignment")))
template <int... I> struct Places {};
template <int N, int... I> struct Count : Count<N - 1, N - 1, I...> {};
template <int... I> struct Count<0, I...> { typedef Places<I...> places; };
template <class T> struct Passed { __wb_unwatched __wb_inline static T &from(void *value) { return *(T *)value; } };
template <class T> struct Passed<T &> { __wb_unwatched __wb_inline static T &from(void *value) { return **(T **)value; } };
template <class P, class... A> struct Caller;
template <int... I, class... A> struct Caller<Places<I...>, A...> {
  __wb_unwatched static void call(void *function, void **values) {
    ((void (*)(A...))function)(Passed<A>::from(values[I])...);
  }
};
template <class... A> constexpr auto caller(void (*)(A...)) {
  return &Caller<typename Count<sizeof...(A)>::places, A...>::call;
}
template <class T> constexpr size_t element_bytes = sizeof(T);
template <class T, size_t N> constexpr size_t element_bytes<T[N]> = element_bytes<T>;
}  // namespace __wb
#define WB_KERNEL(signature, name, ...) \
  {signature, name, (void *)(__VA_ARGS__), __wb::caller(__VA_ARGS__)},
#define WB_VARIABLE(text, name) {text, &name, sizeof name, __wb::element_bytes<decltype(name)>},
