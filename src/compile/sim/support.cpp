// What prelude.h and math.h declare, and the functions that the compiler's instrumentation calls.
// It is compiled once, optimized and unwatched, and forwards to src/device/sim/hooks.rs.

#include <fenv.h>

#define CALLER __builtin_return_address(0)
#define EXPORTED extern "C" __attribute__((visibility("default")))
typedef const void *Place;

// As `AtomicRole` in the worker.
enum Role { Adds, Tests, Replaces, Swaps };
// As `Exchange` in the worker.
struct Exchange {
  uint64_t values[32];
  unsigned lanes;
};

#pragma GCC visibility push(default)
extern "C" {
void wb_sim_read(Place, size_t, Place), wb_sim_write(Place, size_t, Place);
void wb_sim_volatile(Place, size_t, Place, bool writes), wb_sim_atomic(Place, size_t, Place, Role);
void wb_sim_fence(), wb_sim_turn(Place), wb_sim_print(const char *, size_t);
unsigned wb_sim_barrier(bool, Place), wb_sim_active_lanes(Place), wb_sim_lane();
const Exchange *wb_sim_exchange(unsigned mask, uint64_t value, Place);
long long wb_sim_clock();
void *wb_sim_malloc(size_t);
[[noreturn]] void wb_sim_assert(const char *test, Place), wb_sim_trap(Place);
void wb_sim_divide_by_zero(Place), wb_sim_misaligned(Place, const char *type, Place);
void wb_sim_overflow(int64_t, char sign, int64_t, unsigned bits, bool traps, Place);
void wb_sim_bad_index(int64_t, const char *type, Place);

// The C library's headers would clash with the prelude's.
int vsnprintf(char *, size_t, const char *, __builtin_va_list), dprintf(int, const char *, ...);
void *__real_memmove(void *, const void *, size_t), *__real_memset(void *, int, size_t);
double c_modf(double, double *) asm("modf"), c_frexp(double, int *) asm("frexp");
}
#pragma GCC visibility pop
#include <fenv.h>

// Memory accesses.

#define ACCESSES(kind, bytes)                                                                  \
  void __tsan_##kind##read##bytes(void *at) { wb_sim_read(at, bytes, CALLER); }                \
  void __tsan_##kind##write##bytes(void *at) { wb_sim_write(at, bytes, CALLER); }              \
  void __tsan_##kind##volatile_read##bytes(void *at) { wb_sim_volatile(at, bytes, CALLER, false); } \
  void __tsan_##kind##volatile_write##bytes(void *at) { wb_sim_volatile(at, bytes, CALLER, true); }
#define SIZES(kind) \
  ACCESSES(kind, 1) ACCESSES(kind, 2) ACCESSES(kind, 4) ACCESSES(kind, 8) ACCESSES(kind, 16)
#define COPY(name)                                        \
  void *name(void *to, const void *from, size_t bytes) {  \
    if (!bytes) return to;                                \
    wb_sim_read(from, bytes, CALLER);                     \
    wb_sim_write(to, bytes, CALLER);                      \
    return __real_memmove(to, from, bytes);               \
  }
#define FILL(name)                                 \
  void *name(void *to, int value, size_t bytes) {  \
    if (bytes) wb_sim_write(to, bytes, CALLER);    \
    return __real_memset(to, value, bytes);        \
  }
extern "C" {
SIZES() SIZES(unaligned_)
void __tsan_read_range(void *at, size_t bytes) { if (bytes) wb_sim_read(at, bytes, CALLER); }
void __tsan_write_range(void *at, size_t bytes) { if (bytes) wb_sim_write(at, bytes, CALLER); }
void __tsan_vptr_read(void *at) { wb_sim_read(at, sizeof at, CALLER); }
void __tsan_vptr_update(void *at, void *) { wb_sim_write(at, sizeof at, CALLER); }
void __tsan_init() {}
COPY(__wrap_memcpy) COPY(__wrap_memmove) FILL(__wrap_memset)
COPY(__tsan_memcpy) COPY(__tsan_memmove) FILL(__tsan_memset)
}

// Arithmetic, indices and alignment. The layouts are those of compiler-rt's ubsan_handlers.h.

struct Type {
  uint16_t kind, info;
  char name[1];
  unsigned bits() const { return 1u << (info >> 1); }
  int64_t value(uint64_t raw) const {
    unsigned spare = bits() < 64 && info & 1 ? 64 - bits() : 0;
    return int64_t(raw << spare) >> spare;
  }
};
struct Checked {
  const char *file;
  uint32_t line, column;
  const Type *type, *index_type;
};
#define OVERFLOW(name, sign)                                                                    \
  void __ubsan_handle_##name##_overflow(Checked *at, uint64_t x, uint64_t y) {                  \
    if (sign == '/' && y == 0) return wb_sim_divide_by_zero(CALLER);                            \
    wb_sim_overflow(at->type->value(x), sign, at->type->value(y), at->type->bits(), sign == '/', CALLER); \
  }
extern "C" {
OVERFLOW(add, '+') OVERFLOW(sub, '-') OVERFLOW(mul, '*') OVERFLOW(divrem, '/')
void __ubsan_handle_negate_overflow(Checked *at, uint64_t x) {
  wb_sim_overflow(0, '-', at->type->value(x), at->type->bits(), false, CALLER);
}
void __ubsan_handle_out_of_bounds(Checked *at, uint64_t index) {
  wb_sim_bad_index(at->index_type->value(index), at->type->name, CALLER);
}
void __ubsan_handle_type_mismatch_v1(Checked *at, Place pointer) {
  wb_sim_misaligned(pointer, at->type->name, CALLER);
}
void __cxa_pure_virtual() { wb_sim_trap(CALLER); }
}

// Whether arithmetic has made a NaN or an infinity since the last call.
EXPORTED bool wb_take_float_trouble() {
  int raised = fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO);
  if (raised) feclearexcept(raised);
  return raised;
}

// Shared memory.

extern "C" {
// The most that compute capability 9.0 gives a block.
__attribute__((visibility("default"))) char wb_dynamic_shared[232448] __wb_apart;
__attribute__((visibility("default"))) const char *wb_dynamic_name = "";
}
void *__wb::dynamic_shared(const char *name) {
  wb_dynamic_name = name;
  return wb_dynamic_shared;
}
// The linker sorts by alignment, so all that is not a variable of the program comes after these.
static char last_set __wb_apart __attribute__((used)) = 1;
static const char last_constant __wb_apart __attribute__((used)) = 1;

// Barriers and warps.

void __syncthreads() { wb_sim_barrier(false, CALLER); }
int __syncthreads_count(int vote) { return wb_sim_barrier(vote, CALLER); }
int __syncthreads_and(int vote) { return !wb_sim_barrier(!vote, CALLER); }
int __syncthreads_or(int vote) { return !!wb_sim_barrier(vote, CALLER); }
void __threadfence() { wb_sim_fence(); }
void __threadfence_block() { wb_sim_fence(); }
void __threadfence_system() { wb_sim_fence(); }
void __nanosleep(unsigned) { wb_sim_turn(CALLER); }
void __syncwarp(unsigned mask) { wb_sim_exchange(mask, 0, CALLER); }
unsigned __activemask() { return wb_sim_active_lanes(CALLER); }

template <class T> union Lane {
  uint64_t bits;
  T value;
};
template <class T> static const Exchange *exchange(unsigned mask, T value, Place caller) {
  Lane<T> lane{0};
  lane.value = value;
  return wb_sim_exchange(mask, lane.bits, caller);
}
// A source outside the caller's group of `width` lanes gives the caller's own value.
template <class T> static T shuffle(unsigned mask, T value, int from, bool inside, Place caller) {
  const Exchange *all = exchange(mask, value, caller);
  if (!inside) return value;
  return all->lanes >> (from & 31) & 1 ? Lane<T>{all->values[from & 31]}.value : T();
}
static unsigned lanes_with(const Exchange *all, uint64_t bits) {
  unsigned lanes = 0;
  for (int lane = 0; lane < 32; lane++) lanes |= unsigned(all->values[lane] == bits) << lane;
  return lanes & all->lanes;
}
#define SHUFFLE(name, T, By, from, inside)                    \
  T name(unsigned mask, T value, By by, int width) {          \
    int lane = wb_sim_lane(), first = lane & -width;          \
    return shuffle(mask, value, from, inside, CALLER);        \
  }
#define WARP(T)                                                                           \
  SHUFFLE(__shfl_sync, T, int, first + (by & (width - 1)), true)                          \
  SHUFFLE(__shfl_up_sync, T, unsigned, lane - by, by <= unsigned(lane - first))           \
  SHUFFLE(__shfl_down_sync, T, unsigned, lane + by, by < unsigned(first + width - lane))  \
  SHUFFLE(__shfl_xor_sync, T, int, lane ^ by, (lane ^ by) < first + width)                \
  unsigned __match_any_sync(unsigned mask, T value) {                                     \
    const Exchange *all = exchange(mask, value, CALLER);                                  \
    return lanes_with(all, all->values[wb_sim_lane()]);                                   \
  }                                                                                       \
  unsigned __match_all_sync(unsigned mask, T value, int *same) {                          \
    const Exchange *all = exchange(mask, value, CALLER);                                  \
    wb_sim_write(same, sizeof *same, CALLER);                                             \
    *same = lanes_with(all, all->values[wb_sim_lane()]) == all->lanes;                    \
    return *same ? mask : 0;                                                              \
  }
WB_NUMBERS(WARP)

#define VOTE(R, name, result)                                    \
  R name(unsigned mask, int vote) {                              \
    const Exchange *all = wb_sim_exchange(mask, !!vote, CALLER); \
    unsigned yes = lanes_with(all, 1);                           \
    return result;                                               \
  }
VOTE(unsigned, __ballot_sync, yes) VOTE(int, __any_sync, yes != 0)
VOTE(int, __all_sync, yes == all->lanes) VOTE(int, __uni_sync, yes == 0 || yes == all->lanes)

#define REDUCE(name, T, combined)                                            \
  T __reduce_##name##_sync(unsigned mask, T x) {                             \
    const Exchange *all = exchange(mask, x, CALLER);                         \
    for (unsigned rest = all->lanes & ~(1u << wb_sim_lane()); rest; rest &= rest - 1) { \
      T y = Lane<T>{all->values[__builtin_ctz(rest)]}.value;                 \
      x = combined;                                                          \
    }                                                                        \
    return x;                                                                \
  }
#define REDUCTIONS(T) REDUCE(add, T, x + y) REDUCE(min, T, min(x, y)) REDUCE(max, T, max(x, y))
REDUCTIONS(int) REDUCTIONS(unsigned)
REDUCE(and, unsigned, x & y) REDUCE(or, unsigned, x | y) REDUCE(xor, unsigned, x ^ y)

// Atomics. One thread runs at a time, so plain code is atomic.

#define SCOPED(name, T, stored, role, ...)         \
  T name(T *at, __VA_ARGS__) {                     \
    wb_sim_atomic(at, sizeof(T), CALLER, role);    \
    T old = *at;                                   \
    *at = stored;                                  \
    return old;                                    \
  }
#define SCOPES(name, ...) \
  SCOPED(name, __VA_ARGS__) SCOPED(name##_block, __VA_ARGS__) SCOPED(name##_system, __VA_ARGS__)
#define ATOMIC(name, T, stored, role) SCOPES(atomic##name, T, stored, role, T value)
#define SWAP(T) SCOPES(atomicCAS, T, old == expected ? value : old, Swaps, T expected, T value)
WB_ATOMICS(ATOMIC)
WB_SWAPS(SWAP)

// The C library of a kernel.

long long clock64() { return wb_sim_clock(); }
clock_t clock() { return wb_sim_clock(); }
void *malloc(size_t bytes) { return wb_sim_malloc(bytes); }
void free(void *) {}
void *operator new(size_t bytes) { return wb_sim_malloc(bytes); }
void *operator new[](size_t bytes) { return wb_sim_malloc(bytes); }
void operator delete(void *) noexcept {}
void operator delete[](void *) noexcept {}
void operator delete(void *, size_t) noexcept {}
void operator delete[](void *, size_t) noexcept {}
void __trap() { wb_sim_trap(CALLER); }

int printf(const char *format, ...) {
  // A warp prints each line for all its lanes before it goes on to the next.
  wb_sim_turn(CALLER);
  static char text[1 << 16];
  __builtin_va_list values;
  __builtin_va_start(values, format);
  int length = vsnprintf(text, sizeof text, format, values);
  __builtin_va_end(values);
  if (length > 0) wb_sim_print(text, min(size_t(length), sizeof text - 1));
  return length;
}

extern "C" __attribute__((visibility("default"))) bool wb_sim_is_trial();
void __wb::fail(const char *test, const char *file, int line, const char *function) {
  if (!wb_sim_is_trial())
    dprintf(2, "%s:%d: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n", file, line,
            function, blockIdx.x, blockIdx.y, blockIdx.z, threadIdx.x, threadIdx.y, threadIdx.z, test);
  wb_sim_assert(test, CALLER);
}

// Math that the C library lacks, or that stores through a pointer.

static uint64_t reversed(uint64_t x) {
  uint64_t result = 0;
  for (int bit = 0; bit < 64; bit++) result |= (x >> bit & 1) << (63 - bit);
  return result;
}
#define ROUNDED(mode, value) \
  ({ fesetround(mode); volatile auto result = value; fesetround(FE_TONEAREST); +result; })
#define DEFINE(R, name, parameters, value) R name parameters { return value; }
WB_INTRINSICS(DEFINE)

#define EXTRAS(T, f)                                                      \
  T rsqrt##f(T x) { return 1 / sqrt(double(x)); }                         \
  T rcbrt##f(T x) { return 1 / cbrt(double(x)); }                         \
  T sinpi##f(T x) { return sin(M_PI * x); }                               \
  T cospi##f(T x) { return cos(M_PI * x); }                               \
  T normcdf##f(T x) { return erfc(-x * M_SQRT1_2) / 2; }                  \
  T rhypot##f(T x, T y) { return 1 / hypot(x, y); }                       \
  T norm3d##f(T x, T y, T z) { return hypot(hypot(x, y), z); }            \
  T rnorm3d##f(T x, T y, T z) { return 1 / norm3d##f(x, y, z); }
EXTRAS(double, ) EXTRAS(float, f)

#define STORE(at, value) (wb_sim_write(at, sizeof *at, CALLER), *at = value)
#define SINCOS(name, T, angle) \
  void name(T x, T *sine, T *cosine) { STORE(sine, sin(angle)), STORE(cosine, cos(angle)); }
#define SPLIT(name, T, Part, Exact, c_name)   \
  T name(T x, Part *part) {                   \
    Exact exact;                              \
    T rest = c_name(x, &exact);               \
    STORE(part, exact);                       \
    return rest;                              \
  }
#define STORING(T, f)                                           \
  SINCOS(sincos##f, T, x) SINCOS(sincospi##f, T, M_PI * x)      \
  SPLIT(modf##f, T, T, double, c_modf) SPLIT(frexp##f, T, int, int, c_frexp)
STORING(double, ) STORING(float, ) STORING(float, f)
SINCOS(__sincosf, float, x)
