// How a program reaches the workbench's runtime. src/runtime is the other half of this file.
namespace __wb {

struct Site { const char *file; int line; };
constexpr Site here(const char *file = __builtin_FILE(), int line = __builtin_LINE()) { return {file, line}; }

// Which runtime function was called, and where.
struct Caller { const char *function; Site site; };

enum Class : unsigned { Struct, Signed, Unsigned, Real };
struct Scalar { Class kind; unsigned bytes; };
template <class T> struct Traits { static constexpr Class kind = Struct; static constexpr unsigned bytes = 0; };
template <class T> struct Traits<const T> : Traits<T> {};
template <class T> struct Traits<volatile T> : Traits<T> {};
template <class T> struct Traits<const volatile T> : Traits<T> {};
#define __WB_CLASS(T, class) template <> struct Traits<T> { static constexpr Class kind = class; };
__WB_CLASS(bool, Unsigned) __WB_CLASS(char, Signed) __WB_CLASS(float, Real) __WB_CLASS(double, Real)
#define __WB_INTEGER(T) __WB_CLASS(signed T, Signed) __WB_CLASS(unsigned T, Unsigned)
__WB_INTEGER(char) __WB_INTEGER(short) __WB_INTEGER(int) __WB_INTEGER(long) __WB_INTEGER(long long)

// 0 for void, functions and incomplete types.
template <class T> constexpr auto size_of(T *, int) -> decltype(unsigned(sizeof(T[1]))) { return sizeof(T); }
template <class T> constexpr unsigned size_of(T *, ...) { return 0; }
template <class T> constexpr Scalar scalar() { return {Traits<T>::kind, size_of((T *)0, 0)}; }
template <class T> struct IsConst { static constexpr bool value = false; };
template <class T> struct IsConst<const T> { static constexpr bool value = true; };

// For a pointer, `type` describes what it points at.
struct Parameter { Scalar type; unsigned bytes; bool is_pointer, read_only; };
template <class T> struct Describe { static constexpr Parameter value{scalar<T>(), sizeof(T), false, false}; };
template <class T> struct Describe<T *> { static constexpr Parameter value{scalar<T>(), sizeof(T *), true, IsConst<T>::value}; };
template <class T> struct Describe<T *__restrict__> : Describe<T *> {};
template <class T> struct Describe<const T> : Describe<T> {};

struct Configuration { Site site; dim3 grid, block; size_t shared_bytes; cudaStream_t stream; bool cooperative; };
struct Copy { void *to; size_t to_pitch; const void *from; size_t from_pitch, bytes, rows; int kind; bool asynchronous; cudaStream_t stream; };
enum Memory : unsigned { Device, Managed, Pinned };
enum Scope : unsigned { WholeDevice, OneStream, OneEvent };

}  // namespace __wb

extern "C" {
cudaError_t wb_allocate(__wb::Caller, __wb::Memory, void **pointer, size_t bytes);
cudaError_t wb_free(__wb::Caller, __wb::Memory, const void *pointer);
cudaError_t wb_register_host(__wb::Caller, void *pointer, size_t bytes, bool pin);
cudaError_t wb_prefetch(__wb::Caller, const void *pointer, size_t bytes, bool to_host, cudaStream_t);
cudaError_t wb_copy(__wb::Caller, const __wb::Copy *);
cudaError_t wb_copy_symbol(__wb::Caller, const __wb::Copy *, bool to_symbol, size_t offset);
cudaError_t wb_symbol(__wb::Caller, const void *symbol, void **address, size_t *bytes);
cudaError_t wb_fill(__wb::Caller, void *to, int value, size_t bytes, bool asynchronous, cudaStream_t);
cudaError_t wb_memory_info(__wb::Caller, size_t *free, size_t *total);
void *wb_variable(__wb::Site, const char *name, const void *host_copy, size_t bytes, bool managed);

void wb_configure(const __wb::Configuration *);
void wb_launch(const void *mark, const void *const *values, const __wb::Parameter *, unsigned count);
cudaError_t wb_launch_code(__wb::Caller);
cudaError_t wb_kernel_attribute(__wb::Caller, const void *stub, int attribute, int *value, bool set);
cudaError_t wb_occupancy(__wb::Caller, const void *stub, int block_threads, size_t shared_bytes, int *blocks);

cudaError_t wb_wait(__wb::Caller, __wb::Scope, const void *handle, bool only_ask);
cudaError_t wb_create_stream(__wb::Caller, cudaStream_t *, unsigned flags, int priority);
cudaError_t wb_create_event(__wb::Caller, cudaEvent_t *, unsigned flags);
cudaError_t wb_destroy(__wb::Caller, __wb::Scope, const void *handle);
cudaError_t wb_record_event(__wb::Caller, cudaEvent_t, cudaStream_t);
cudaError_t wb_stream_wait_event(__wb::Caller, cudaStream_t, cudaEvent_t);
cudaError_t wb_elapsed(__wb::Caller, float *ms, cudaEvent_t start, cudaEvent_t end);

cudaError_t wb_last_error(__wb::Caller, bool clear);
const char *wb_error_text(cudaError_t, bool name);
cudaError_t wb_select_device(__wb::Caller, int device);
cudaError_t wb_describe_device(__wb::Caller, int device, char *name, size_t *bytes, int *driver_cuda);
int wb_attribute(int attribute);
cudaError_t wb_set_limit(__wb::Caller, int limit, size_t value);
cudaError_t wb_reset(__wb::Caller);

void wb_param(const char *name, long long value);
long long wb_check(__wb::Site, const char *name, __wb::Scalar, const void *got, const void *want, const void *before,
                   long long n, double tolerance);
void wb_report(const char *name, double value, const char *unit);
}

namespace __wb {

inline bool configure(Site site, dim3 grid, dim3 block, size_t shared_bytes = 0, cudaStream_t stream = 0) {
  Configuration configuration{site, grid, block, shared_bytes, stream, false};
  wb_configure(&configuration);
  return false;
}

// The arguments of a cudaLaunchKernel under way.
inline const void *const *&given_values() {
  static thread_local const void *const *values;
  return values;
}

// The body of every kernel's stub.
template <class... T> void launch(const void *mark, T &...arguments) {
  const void *values[] = {(const void *)__builtin_addressof(arguments)..., 0};
  static constexpr Parameter parameters[] = {Describe<T>::value..., {}};
  wb_launch(mark, given_values() ? given_values() : values, parameters, sizeof...(T));
}

// A stub knows its parameters' types, so it is called, with no arguments, even when its own type is lost.
inline cudaError_t launch_by_address(Caller caller, const Configuration &configuration, const void *stub, void **values) {
  wb_configure(&configuration);
  given_values() = values;
  ((void (*)())stub)();
  given_values() = 0;
  return wb_launch_code(caller);
}

inline cudaError_t copy(Caller caller, const Copy &copy) { return wb_copy(caller, &copy); }
inline cudaError_t copy_symbol(Caller caller, const Copy &copy, bool to_symbol, size_t offset) {
  return wb_copy_symbol(caller, &copy, to_symbol, offset);
}

// As in NVIDIA's header, a symbol is a variable; only a `const void *` is taken as its address.
template <class T> const void *address(const T &symbol) { return (const void *)__builtin_addressof(symbol); }
inline const void *address(const void *const &symbol) { return symbol; }

}  // namespace __wb
