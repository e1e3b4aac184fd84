// Cooperative groups within a block, over barriers and warp operations.
#pragma once
extern "C" __attribute__((visibility("default"), noreturn)) void wb_sim_grid_barrier();

namespace cooperative_groups {

// The caller's aligned run of `count` threads; 0 stands for the whole block.
class thread_group {
 protected:
  unsigned count;
  static unsigned block_threads() { return blockDim.x * blockDim.y * blockDim.z; }
  static unsigned in_block() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
  unsigned first_lane() const { return in_block() % 32 / count * count; }
  unsigned mask() const { return ~0u >> (32 - count) << first_lane(); }

 public:
  explicit thread_group(unsigned threads = 0) : count(threads) {}
  unsigned size() const { return count ? count : block_threads(); }
  unsigned num_threads() const { return size(); }
  unsigned thread_rank() const { return in_block() % size(); }
  __wb_inline void sync() const { count ? __syncwarp(mask()) : __syncthreads(); }
};

struct thread_block : thread_group {
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 group_dim() { return blockDim; }
  static dim3 dim_threads() { return blockDim; }
};

template <unsigned Size, class Parent = void> struct thread_block_tile : thread_group {
  static_assert(Size <= 32, "the simulator's tiles hold at most one warp");
  thread_block_tile() : thread_group(Size) {}
  unsigned meta_group_rank() const { return in_block() / Size; }
  unsigned meta_group_size() const { return (block_threads() + Size - 1) / Size; }
  template <class T> T shfl(T value, int from) const { return __shfl_sync(mask(), value, from, Size); }
  template <class T> T shfl_up(T value, int by) const { return __shfl_up_sync(mask(), value, by, Size); }
  template <class T> T shfl_down(T value, int by) const { return __shfl_down_sync(mask(), value, by, Size); }
  template <class T> T shfl_xor(T value, int by) const { return __shfl_xor_sync(mask(), value, by, Size); }
  int any(int vote) const { return __any_sync(mask(), vote); }
  int all(int vote) const { return __all_sync(mask(), vote); }
  unsigned ballot(int vote) const { return __ballot_sync(mask(), vote) >> first_lane(); }
};

struct grid_group {
  size_t size() const { return size_t(gridDim.x) * gridDim.y * gridDim.z * thread_block().size(); }
  size_t num_threads() const { return size(); }
  size_t block_rank() const { return (size_t(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
  size_t thread_rank() const { return block_rank() * thread_block().size() + thread_block().thread_rank(); }
  bool is_valid() const { return true; }
  void sync() const { wb_sim_grid_barrier(); }
};

inline thread_block this_thread_block() { return thread_block(); }
inline grid_group this_grid() { return {}; }
inline thread_group tiled_partition(const thread_group &, unsigned size) { return thread_group(size); }
template <unsigned Size> thread_block_tile<Size> tiled_partition(const thread_group &) { return {}; }
template <class Group> __wb_inline void sync(const Group &group) { group.sync(); }

}  // namespace cooperative_groups
