// CUDA's vector types, with NVIDIA's sizes and alignments, for a C++ compiler.
#ifndef __WB_VECTOR_TYPES_H
#define __WB_VECTOR_TYPES_H

// Inlined even at -O0: the simulator does not see a struct that g++ returns straight into memory.
#define __WB_MAKE static inline __attribute__((always_inline, artificial))
#define __WB_VECTORS(name, T)                                                    \
  struct name##1 { T x; };                                                       \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                             \
  struct name##3 { T x, y, z; };                                                 \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };  \
  __WB_MAKE name##1 make_##name##1(T x) { return {x}; }                          \
  __WB_MAKE name##2 make_##name##2(T x, T y) { return {x, y}; }                  \
  __WB_MAKE name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }          \
  __WB_MAKE name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

__WB_VECTORS(char, signed char)
__WB_VECTORS(uchar, unsigned char)
__WB_VECTORS(short, short)
__WB_VECTORS(ushort, unsigned short)
__WB_VECTORS(int, int)
__WB_VECTORS(uint, unsigned)
__WB_VECTORS(long, long)
__WB_VECTORS(ulong, unsigned long)
__WB_VECTORS(longlong, long long)
__WB_VECTORS(ulonglong, unsigned long long)
__WB_VECTORS(float, float)
__WB_VECTORS(double, double)

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};

#endif
