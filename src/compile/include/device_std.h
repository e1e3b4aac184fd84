// What nvcc lets a constant take from `std`, though a kernel may not call it.
namespace __wb_std {
template <class T> __device__ constexpr T min(T a, T b) { return b < a ? b : a; }
template <class T> __device__ constexpr T max(T a, T b) { return a < b ? b : a; }
template <class T> struct numeric_limits;
// Templates, so that an NVRTC whose INFINITY is no constant minds only where it is used.
#define __WB_LIMIT(T, name, value) template <class U = T> __device__ static constexpr U name() { return value; }
#define __WB_LIMITS(T, least, low, high, step, beyond)                            \
  template <> struct numeric_limits<T> {                                          \
    __WB_LIMIT(T, min, least) __WB_LIMIT(T, lowest, low) __WB_LIMIT(T, max, high) \
    __WB_LIMIT(T, epsilon, step) __WB_LIMIT(T, infinity, beyond)                  \
  };
#define __WB_WHOLE(T, low, high) __WB_LIMITS(T, low, low, high, 0, 0)
__WB_LIMITS(float, FLT_MIN, -FLT_MAX, FLT_MAX, FLT_EPSILON, INFINITY)
__WB_LIMITS(double, DBL_MIN, -DBL_MAX, DBL_MAX, DBL_EPSILON, INFINITY)
__WB_WHOLE(int, INT_MIN, INT_MAX) __WB_WHOLE(unsigned, 0, UINT_MAX) __WB_WHOLE(unsigned char, 0, UCHAR_MAX)
__WB_WHOLE(long, LONG_MIN, LONG_MAX) __WB_WHOLE(unsigned long, 0, ULONG_MAX)
__WB_WHOLE(long long, LLONG_MIN, LLONG_MAX) __WB_WHOLE(unsigned long long, 0, ULLONG_MAX)
}  // namespace __wb_std
