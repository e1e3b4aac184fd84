// Creates a fluid on the GPU, and moves it one time step.
#include "sph.h"

__global__ void update(Particle *particles, long long n, Fluid fluid,
                       float *heights) {
  long long i = particle_id(fluid, 0);
  if (i >= n) return;
  create(particles[i], fluid.seed, i);
  fall(particles[i]);
  probe(fluid, i, particles[i].z, heights);
}

int main() {
  Sph sph(wb::param("n", 70000000), wb::param("seed", 1),
          wb::param("stride", 1));
  float *d_heights;
  CUDA_CHECK(cudaMalloc(&d_heights, sph.probe_bytes));

  Particle *d_particles;
  size_t bytes = sph.n * sizeof(Particle);
  CUDA_CHECK(cudaMalloc(&d_particles, bytes));
  int grid = sph.blocks(sph.n);
  update<<<grid, 256>>>(d_particles, sph.n, sph.fluid, d_heights);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());
  CUDA_CHECK(cudaMemcpy(sph.heights, d_heights, sph.probe_bytes,
                        cudaMemcpyDeviceToHost));

  wb::check("heights", sph.heights, sph.want, sph.probes);
  cudaFree(d_particles), cudaFree(d_heights);
}
