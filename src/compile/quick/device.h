// NVRTC's pow(float, int) gives a float, and nvcc's a double. Mixed arguments are left to nvcc.
template <class T> __device__ inline decltype(pow(T(), T())) __wb_pow(T __base, T __power) {
  static_assert(T(0.5) != T(0), "");
  return pow(__base, __power);
}
#define pow __wb_pow
