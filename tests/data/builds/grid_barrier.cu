#include <cooperative_groups.h>
#include <cstdio>

__device__ int twice(int x) { return 2 * x; }
__device__ int negated(int x) { return -x; }
__device__ int (*const steps[])(int) = {twice, negated};

__global__ void reverse(int *from, int *to) {
  auto grid = cooperative_groups::this_grid();
  int i = grid.thread_rank();
  from[i] = steps[i % 2](i);
  grid.sync();
  to[i] = from[grid.size() - 1 - i];
}

int main() {
  int *from, *to, ends[2];
  cudaMalloc(&from, 512 * sizeof(int));
  cudaMalloc(&to, 512 * sizeof(int));
  void *arguments[] = {&from, &to};
  printf("%d\n", cudaLaunchCooperativeKernel((void *)reverse, 8, 64, arguments));
  cudaMemcpy(ends, to, sizeof ends, cudaMemcpyDeviceToHost);
  printf("%d %d\n", ends[0], ends[1]);
}
