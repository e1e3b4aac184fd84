// Moves every atom one time step, and adds up the kinetic energy.
#include "verlet.h"

__global__ void step(float *pos, float *old, const float *force, int count,
                     double *energy) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  energy[0] = 0;
  float next = 2 * pos[i] - old[i] + DT * DT * force[i];
  energy[0] += kinetic(old[i], next);
  old[i] = pos[i];
  pos[i] = next;
}

int main() {
  Verlet md(wb::param("n", 30000), wb::param("seed", 1));
  float *d_pos, *d_old, *d_force;
  CUDA_CHECK(cudaMalloc(&d_pos, md.bytes));
  CUDA_CHECK(cudaMalloc(&d_old, md.bytes));
  CUDA_CHECK(cudaMalloc(&d_force, md.bytes));
  CUDA_CHECK(cudaMemcpy(d_pos, md.pos, md.bytes, cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaMemcpy(d_old, md.old, md.bytes, cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaMemcpy(d_force, md.force, md.bytes, cudaMemcpyHostToDevice));
  double energy = 0, *d_energy;
  CUDA_CHECK(cudaMalloc(&d_energy, sizeof(double)));

  int grid = (md.count + 255) / 256;
  step<<<grid, 256>>>(d_pos, d_old, d_force, md.count, d_energy);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaMemcpy(md.pos, d_pos, md.bytes, cudaMemcpyDeviceToHost));
  CUDA_CHECK(
      cudaMemcpy(&energy, d_energy, sizeof(double), cudaMemcpyDeviceToHost));

  printf("kinetic energy: %.1f\n", energy);
  wb::check("pos", md.pos, md.want, md.count, md.start);
  wb::check("energy", &energy, &md.want_energy, 1);
  cudaFree(d_pos), cudaFree(d_old), cudaFree(d_force), cudaFree(d_energy);
}
