// nvcc-flags: --extended-lambda
#include <cstdio>
#include <cub/cub.cuh>
#include <cuda/atomic>
#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

__global__ void total(const int *values, int *sum) {
  using Reduce = cub::BlockReduce<int, 128>;
  __shared__ Reduce::TempStorage storage;
  int own = Reduce(storage).Sum(values[blockIdx.x * 128 + threadIdx.x]);
  if (threadIdx.x == 0) cuda::atomic_ref<int, cuda::thread_scope_device>(*sum).fetch_add(own);
}

int main() {
  const int n = 128 * 400;
  thrust::device_vector<int> values(n), sum(1);
  thrust::sequence(values.begin(), values.end());
  thrust::transform(values.begin(), values.end(), values.begin(), [] __device__(int i) { return i * 7919 % 1000; });
  thrust::sort(values.begin(), values.end());
  total<<<n / 128, 128>>>(values.data().get(), sum.data().get());
  printf("median %d, sums %d %d\n", (int)values[n / 2], (int)sum[0], thrust::reduce(values.begin(), values.end()));
  thrust::inclusive_scan(values.begin(), values.end(), values.begin());
  printf("scan %d\n", (int)values[n - 1]);
}
