// Moves every atom one time step, now in double precision.
#include "verlet.h"

__global__ void step(double *pos, double *old, const double *force,
                     int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  double next = 2 * pos[i] - old[i] + DT * DT * force[i];
  old[i] = pos[i];
  pos[i] = next;
}

int main() {
  Atoms<double> md(wb::param("n", 30000), wb::param("seed", 1));
  double *d_pos, *d_old, *d_force;
  size_t bytes = md.count * sizeof *d_pos;
  CUDA_CHECK(cudaMalloc(&d_pos, bytes));
  CUDA_CHECK(cudaMalloc(&d_old, bytes));
  CUDA_CHECK(cudaMalloc(&d_force, bytes));
  CUDA_CHECK(cudaMemcpy(d_pos, md.pos, bytes, cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaMemcpy(d_old, md.old, bytes, cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaMemcpy(d_force, md.force, bytes, cudaMemcpyHostToDevice));

  step<<<(md.count + 255) / 256, 256>>>(d_pos, d_old, d_force, md.count);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaMemcpy(md.pos, d_pos, bytes, cudaMemcpyDeviceToHost));

  wb::check("pos", md.pos, md.want, md.count, md.start);
  cudaFree(d_pos), cudaFree(d_old), cudaFree(d_force);
}
