// What nvcc's implicit headers give device code and NVRTC lacks.
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1206
#define __WB_FLOAT(bits) __builtin_bit_cast(float, bits)
#else
#define __WB_FLOAT(bits) __int_as_float(bits)
#endif
#define INFINITY __WB_FLOAT(0x7f800000)
#define NAN __WB_FLOAT(0x7fffffff)
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#define __wb_const constexpr
namespace std {
using ::abs; using ::acos; using ::asin; using ::atan; using ::atan2; using ::cbrt; using ::ceil; using ::copysign;
using ::cos; using ::cosh; using ::erf; using ::erfc; using ::exp; using ::exp2; using ::fabs; using ::floor;
using ::fma; using ::fmax; using ::fmin; using ::fmod; using ::hypot; using ::isfinite; using ::isinf; using ::isnan;
using ::log; using ::log10; using ::log2; using ::pow; using ::printf; using ::round; using ::sin; using ::sinh;
using ::sqrt; using ::tan; using ::tanh; using ::trunc;
}
