// Goes before every file of a program. src/runtime and src/worker are the other half.
#ifdef __cplusplus
#define __WB_NOEXCEPT noexcept
extern "C" {
#else
#define __WB_NOEXCEPT
#endif

void wb_loaded(void (*inside)(void));
__attribute__((constructor(101))) static void __wb_start(void) { wb_loaded(__wb_start); }

// An exception that leaves `main` ends the program as C++ says, and never reaches the worker's frames.
__attribute__((weak, visibility("default"))) int wb_call_main(int (*__main)(int, char **, char **), int __count,
                                                              char **__words, char **__environment) __WB_NOEXCEPT {
  return __main(__count, __words, __environment);
}

#ifdef __cplusplus
}

// What workbench.h calls.
#define __WORKBENCH__ 1
#define WB_CALLER , int caller = 0
namespace __wb {
struct Scalar { unsigned bytes; bool is_real, is_signed; };
template <class T> constexpr Scalar scalar() { return {sizeof(T), T(0.5) != T(0) && T(2) != T(1), T(-1) < T(1)}; }
}  // namespace __wb

extern "C" {
void wb_param(const char *, long long);
long long wb_check(int, const char *, __wb::Scalar, const void *, const void *, const void *, long long, double);
void wb_report(const char *, double, const char *);
}
#endif
