// The device math library, over the C library's. <cmath> would triple the time of a build.
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define HUGE_VAL __builtin_inf()
#define HUGE_VALF __builtin_inff()

namespace __wb {
// Integers and mixed arguments are computed as doubles; other types find their own overloads.
template <class T> struct Promoted {};
#define WB_PROMOTE(T) template <> struct Promoted<T> { typedef double type; };
WB_NUMBERS(WB_PROMOTE) WB_PROMOTE(short) WB_PROMOTE(unsigned short) WB_PROMOTE(char) WB_PROMOTE(unsigned char)
}

#define WB_FORMS(name, ...)                                                    \
  extern "C" double name(__VA_ARGS__(double));                                 \
  extern "C" float name##f(__VA_ARGS__(float));                                \
  float name(__VA_ARGS__(float)) asm(#name "f");
#define WB_ONE(T) T
#define WB_TWO(T) T, T
#define WB_THREE(T) T, T, T
#define WB_SCALED(T) T, int
#define WB_IN_STD(name) namespace std { using ::name; using ::name##f; }
#define WB_UNARY(name)                                                                   \
  WB_FORMS(name, WB_ONE)                                                                 \
  template <class T, class D = typename __wb::Promoted<T>::type> D name(T x) { return name(D(x)); } \
  WB_IN_STD(name)
#define WB_BINARY(name)                                                                          \
  WB_FORMS(name, WB_TWO)                                                                         \
  template <class A, class B, class D = typename __wb::Promoted<A>::type,                        \
            class = typename __wb::Promoted<B>::type>                                            \
  D name(A x, B y) { return name(D(x), D(y)); }                                                  \
  WB_IN_STD(name)
WB_UNARY(sqrt) WB_UNARY(cbrt) WB_UNARY(fabs) WB_UNARY(exp) WB_UNARY(exp2) WB_UNARY(exp10)
WB_UNARY(expm1) WB_UNARY(log) WB_UNARY(log2) WB_UNARY(log10) WB_UNARY(log1p) WB_UNARY(logb)
WB_UNARY(sin) WB_UNARY(cos) WB_UNARY(tan) WB_UNARY(asin) WB_UNARY(acos) WB_UNARY(atan)
WB_UNARY(sinh) WB_UNARY(cosh) WB_UNARY(tanh) WB_UNARY(asinh) WB_UNARY(acosh) WB_UNARY(atanh)
WB_UNARY(floor) WB_UNARY(ceil) WB_UNARY(round) WB_UNARY(trunc) WB_UNARY(rint) WB_UNARY(nearbyint)
WB_UNARY(erf) WB_UNARY(erfc) WB_UNARY(tgamma) WB_UNARY(lgamma)
WB_UNARY(rsqrt) WB_UNARY(rcbrt) WB_UNARY(sinpi) WB_UNARY(cospi) WB_UNARY(normcdf)
WB_BINARY(pow) WB_BINARY(atan2) WB_BINARY(fmod) WB_BINARY(remainder) WB_BINARY(hypot) WB_BINARY(rhypot)
WB_BINARY(fmin) WB_BINARY(fmax) WB_BINARY(fdim) WB_BINARY(copysign) WB_BINARY(nextafter)
WB_FORMS(fma, WB_THREE) WB_FORMS(norm3d, WB_THREE) WB_FORMS(rnorm3d, WB_THREE)
WB_FORMS(ldexp, WB_SCALED) WB_FORMS(scalbn, WB_SCALED) WB_IN_STD(fma) WB_IN_STD(ldexp)
inline float pow(float x, int y) { return powf(x, y); }

extern "C" {
long lround(double), lroundf(float), lrint(double), lrintf(float), labs(long);
long long llround(double), llroundf(float), llrint(double), llrintf(float), llabs(long long);
int abs(int), ilogb(double), ilogbf(float);
double nan(const char *);
float nanf(const char *);
}
long abs(long) asm("labs");
long long abs(long long) asm("llabs");
float abs(float) asm("fabsf");
double abs(double) asm("fabs");

// These store through a pointer, so support.cpp has its own, which report the store.
#define WB_STORING(T, f)                                                      \
  void sincos##f(T, T *, T *), sincospi##f(T, T *, T *);                      \
  T modf##f(T, T *), frexp##f(T, int *);
WB_STORING(double, ) WB_STORING(float, ) WB_STORING(float, f)
void __sincosf(float, float *, float *);

template <class T, class D = typename __wb::Promoted<T>::type> bool isnan(T x) { return __builtin_isnan(D(x)); }
template <class T, class D = typename __wb::Promoted<T>::type> bool isinf(T x) { return __builtin_isinf(D(x)); }
template <class T, class D = typename __wb::Promoted<T>::type> bool isfinite(T x) { return __builtin_isfinite(D(x)); }
template <class T, class D = typename __wb::Promoted<T>::type> bool signbit(T x) { return __builtin_signbit(D(x)); }

#define WB_EXTREMES(R, A, B)                            \
  inline R min(A x, B y) { return (R)x < (R)y ? x : y; } \
  inline R max(A x, B y) { return (R)x > (R)y ? x : y; }
#define WB_SIGNS(T)                                                          \
  WB_EXTREMES(T, T, T) WB_EXTREMES(unsigned T, unsigned T, unsigned T)       \
  WB_EXTREMES(unsigned T, T, unsigned T) WB_EXTREMES(unsigned T, unsigned T, T)
WB_SIGNS(int) WB_SIGNS(long) WB_SIGNS(long long)
float min(float, float) asm("fminf"), max(float, float) asm("fmaxf");
double min(double, double) asm("fmin"), max(double, double) asm("fmax");
inline double min(float x, double y) { return fmin(x, y); }
inline double min(double x, float y) { return fmin(x, y); }
inline double max(float x, double y) { return fmax(x, y); }
inline double max(double x, float y) { return fmax(x, y); }

// The fast intrinsics are computed in full precision.
float __expf(float) asm("expf"), __exp10f(float) asm("exp10f"), __logf(float) asm("logf"),
    __log2f(float) asm("log2f"), __log10f(float) asm("log10f"), __sinf(float) asm("sinf"),
    __cosf(float) asm("cosf"), __tanf(float) asm("tanf"), __powf(float, float) asm("powf"),
    __fsqrt_rn(float) asm("sqrtf"), __frsqrt_rn(float) asm("rsqrtf"),
    __fmaf_rn(float, float, float) asm("fmaf");
double __dsqrt_rn(double) asm("sqrt"), __fma_rn(double, double, double) asm("fma");

// X(result, name, parameters, value)
#define WB_ROUNDINGS(X, R, name, T)                                                           \
  X(R, name##_rn, (T x), (R)rint(x)) X(R, name##_rz, (T x), (R)x)                             \
  X(R, name##_ru, (T x), (R)ceil(x)) X(R, name##_rd, (T x), (R)floor(x))
#define WB_DIRECTED(X, T, name, parameters, value)                                            \
  X(T, name##_rn, parameters, value) X(T, name##_rz, parameters, ROUNDED(FE_TOWARDZERO, value)) \
  X(T, name##_ru, parameters, ROUNDED(FE_UPWARD, value)) X(T, name##_rd, parameters, ROUNDED(FE_DOWNWARD, value))
// The operands are volatile, so that nothing is worked out before the rounding is set.
#define WB_ARITHMETIC(X, T, f)                                                                \
  WB_DIRECTED(X, T, __##f##add, (volatile T x, volatile T y), x + y)                          \
  WB_DIRECTED(X, T, __##f##sub, (volatile T x, volatile T y), x - y)                          \
  WB_DIRECTED(X, T, __##f##mul, (volatile T x, volatile T y), x * y)                          \
  WB_DIRECTED(X, T, __##f##div, (volatile T x, volatile T y), x / y)                          \
  WB_DIRECTED(X, T, __##f##rcp, (volatile T x), 1 / x)
#define WB_BITS(X, R, name, T) X(R, name, (T x), __builtin_bit_cast(R, x))
#define WB_INTRINSICS(X)                                                                      \
  WB_ROUNDINGS(X, int, __float2int, float) WB_ROUNDINGS(X, unsigned, __float2uint, float)     \
  WB_ROUNDINGS(X, int, __double2int, double) WB_ROUNDINGS(X, unsigned, __double2uint, double) \
  WB_ROUNDINGS(X, long long, __float2ll, float) WB_ROUNDINGS(X, long long, __double2ll, double) \
  WB_ARITHMETIC(X, float, f) WB_ARITHMETIC(X, double, d)                                      \
  WB_BITS(X, int, __float_as_int, float) WB_BITS(X, float, __int_as_float, int)               \
  WB_BITS(X, unsigned, __float_as_uint, float) WB_BITS(X, float, __uint_as_float, unsigned)   \
  WB_BITS(X, long long, __double_as_longlong, double)                                         \
  WB_BITS(X, double, __longlong_as_double, long long)                                         \
  X(int, __double2hiint, (double x), __double_as_longlong(x) >> 32)                           \
  X(int, __double2loint, (double x), __double_as_longlong(x))                                 \
  X(double, __hiloint2double, (int x, int y), __longlong_as_double(uint64_t(x) << 32 | unsigned(y))) \
  X(float, __int2float_rn, (int x), x) X(float, __uint2float_rn, (unsigned x), x)             \
  X(float, __ll2float_rn, (long long x), x) X(float, __double2float_rn, (double x), x)        \
  X(double, __int2double_rn, (int x), x) X(double, __ll2double_rn, (long long x), x)          \
  X(float, __fdividef, (float x, float y), x / y) X(float, fdividef, (float x, float y), x / y) \
  X(float, __saturatef, (float x), fminf(fmaxf(x, 0), 1))                                     \
  X(int, __popc, (unsigned x), __builtin_popcount(x))                                         \
  X(int, __popcll, (unsigned long long x), __builtin_popcountll(x))                           \
  X(int, __ffs, (int x), __builtin_ffs(x)) X(int, __ffsll, (long long x), __builtin_ffsll(x)) \
  X(int, __clz, (int x), x ? __builtin_clz(x) : 32)                                           \
  X(int, __clzll, (long long x), x ? __builtin_clzll(x) : 64)                                 \
  X(unsigned long long, __brevll, (unsigned long long x), reversed(x))                        \
  X(unsigned, __brev, (unsigned x), reversed(x) >> 32)                                        \
  X(int, __mul24, (int x, int y), (x << 8 >> 8) * (y << 8 >> 8))                              \
  X(unsigned, __umul24, (unsigned x, unsigned y), (x & 0xffffff) * (y & 0xffffff))            \
  X(int, __mulhi, (int x, int y), int64_t(x) * y >> 32)                                       \
  X(unsigned, __umulhi, (unsigned x, unsigned y), uint64_t(x) * y >> 32)                      \
  X(long long, __mul64hi, (long long x, long long y), __int128(x) * y >> 64)                  \
  X(unsigned long long, __umul64hi, (unsigned long long x, unsigned long long y), __uint128_t(x) * y >> 64) \
  X(unsigned, __sad, (int x, int y, unsigned z), z + (x > y ? x - y : y - x))                 \
  X(unsigned, __usad, (unsigned x, unsigned y, unsigned z), z + (x > y ? x - y : y - x))      \
  X(unsigned, umin, (unsigned x, unsigned y), min(x, y))                                      \
  X(unsigned, umax, (unsigned x, unsigned y), max(x, y))
#define WB_DECLARE(R, name, parameters, value) R name parameters;
WB_INTRINSICS(WB_DECLARE)

namespace std {
using ::abs, ::isnan, ::isinf, ::isfinite, ::signbit, ::lround, ::modf, ::frexp, ::pow;
using ::printf, ::malloc, ::free, ::memcpy, ::memset;
}
