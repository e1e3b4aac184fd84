// Under NVRTC this header makes its own 64-bit types, which would mangle unlike the host's.
#define int64_t __wb_int64
#define uint64_t __wb_uint64
#define intptr_t __wb_intptr
#define uintptr_t __wb_uintptr
#include <cooperative_groups.h>
#undef intptr_t
#undef uintptr_t
#undef int64_t
#undef uint64_t
