// Adds up all the rain at each station. One block takes one station.
#include "rainfall.h"

__global__ void add_up(const int *rain, int *totals, int days) {
  __shared__ int sums[256];
  int t = threadIdx.x, own = 0;
  for (int day = t; day < days; day += 256)
    own += rain[blockIdx.x * days + day];
  sums[t] = own;
  __syncthreads();
  for (int half = 128; half >= 32; half /= 2) {
    if (t < half) sums[t] += sums[t + half];
    __syncthreads();
  }
  if (t >= 32) return;
  int sum = sums[t];
  for (int half = 16; half >= 1; half /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, half);
  if (t == 0) totals[blockIdx.x] = sum;
}

int main() {
  int stations = wb::param("stations", 200), days = wb::param("days", 365);
  Rainfall r(stations, days, wb::param("seed", 1));
  int *d_rain, *d_totals;
  CUDA_CHECK(cudaMalloc(&d_rain, r.bytes));
  CUDA_CHECK(cudaMalloc(&d_totals, stations * sizeof(int)));
  CUDA_CHECK(cudaMemcpy(d_rain, r.rain, r.bytes, cudaMemcpyHostToDevice));

  add_up<<<stations, 256>>>(d_rain, d_totals, days);
  CUDA_CHECK(cudaGetLastError());

  CUDA_CHECK(cudaMemcpy(r.totals, d_totals, stations * sizeof(int),
                        cudaMemcpyDeviceToHost));
  wb::check("totals", r.totals, r.want_totals, stations);
  CUDA_CHECK(cudaFree(d_rain));
  CUDA_CHECK(cudaFree(d_totals));
}
