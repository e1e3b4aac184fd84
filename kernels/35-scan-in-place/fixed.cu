// Turns each day's rain into the total so far. One block takes one station.
#include "rainfall.h"

__global__ void running_totals(const int *rain, int *running, int days) {
  __shared__ int sums[1024];
  int day = threadIdx.x, i = blockIdx.x * days + day;
  sums[day] = rain[i];
  __syncthreads();
  for (int gap = 1; gap < days; gap *= 2) {
    int earlier = day >= gap ? sums[day - gap] : 0;
    __syncthreads();
    sums[day] += earlier;
    __syncthreads();
  }
  running[i] = sums[day];
}

int main() {
  int stations = wb::param("stations", 4000), days = wb::param("days", 1000);
  Rainfall r(stations, days, wb::param("seed", 1));
  int *d_rain, *d_running;
  CUDA_CHECK(cudaMalloc(&d_rain, r.bytes));
  CUDA_CHECK(cudaMalloc(&d_running, r.bytes));
  CUDA_CHECK(cudaMemcpy(d_rain, r.rain, r.bytes, cudaMemcpyHostToDevice));

  running_totals<<<stations, days>>>(d_rain, d_running, days);
  CUDA_CHECK(cudaGetLastError());

  CUDA_CHECK(cudaMemcpy(r.running, d_running, r.bytes, cudaMemcpyDeviceToHost));
  wb::check("running", r.running, r.want_running, r.count);
  CUDA_CHECK(cudaFree(d_rain));
  CUDA_CHECK(cudaFree(d_running));
}
