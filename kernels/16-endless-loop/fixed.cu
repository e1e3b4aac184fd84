// Follows the atoms for several steps. The host works out the forces.
#include "verlet.h"

__global__ void step(float *pos, float *old, const float *force, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  float next = 2 * pos[i] - old[i] + DT * DT * force[i];
  old[i] = pos[i];
  pos[i] = next;
}

void update_forces(Verlet &md) {
  for (int i = 0; i < md.n; i++) {
    float *pos = md.pos + 3 * i, *force = md.force + 3 * i;
    for (int j = 0; j < 3; j++) force[j] = -STIFFNESS * pos[j];
  }
}

int main() {
  Verlet md(wb::param("n", 3000), wb::param("seed", 1),
            wb::param("steps", 4));
  float *d_pos, *d_old, *d_force;
  CUDA_CHECK(cudaMalloc(&d_pos, md.bytes));
  CUDA_CHECK(cudaMalloc(&d_old, md.bytes));
  CUDA_CHECK(cudaMalloc(&d_force, md.bytes));
  CUDA_CHECK(cudaMemcpy(d_pos, md.pos, md.bytes, cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaMemcpy(d_old, md.old, md.bytes, cudaMemcpyHostToDevice));

  for (int t = 0; t < md.steps; t++) {
    printf("launching step %d\n", t + 1);
    fflush(stdout);
    CUDA_CHECK(cudaMemcpy(d_force, md.force, md.bytes, cudaMemcpyHostToDevice));
    step<<<(md.count + 255) / 256, 256>>>(d_pos, d_old, d_force, md.count);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(md.pos, d_pos, md.bytes, cudaMemcpyDeviceToHost));
    update_forces(md);
  }

  wb::check("pos", md.pos, md.want, md.count, md.start, 1e-4);
  cudaFree(d_pos), cudaFree(d_old), cudaFree(d_force);
}
