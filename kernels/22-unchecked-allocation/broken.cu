// Creates a fluid on the GPU, and moves it one time step.
#include "sph.h"

// `particles` has room for `count` of them, from number `first` on.
__global__ void update(Particle *particles, long long first, long long count,
                       Fluid fluid, float *heights) {
  long long id = particle_id(fluid, first), i = id - first;
  if (i >= count) return;
  create(particles[i], fluid.seed, id);
  fall(particles[i]);
  probe(fluid, id, particles[i].z, heights);
}

int main() {
  Sph sph(wb::param("n", next_size_up()), wb::param("seed", 1),
          wb::param("stride", 1));
  float *d_heights;
  cudaMalloc(&d_heights, sph.probe_bytes);

  Particle *d_particles = nullptr;
  cudaMalloc(&d_particles, sph.n * sizeof(Particle));
  int grid = sph.blocks(sph.n);
  update<<<grid, 256>>>(d_particles, 0, sph.n, sph.fluid, d_heights);
  CUDA_CHECK(cudaDeviceSynchronize());
  CUDA_CHECK(cudaMemcpy(sph.heights, d_heights, sph.probe_bytes,
                        cudaMemcpyDeviceToHost));

  wb::check("heights", sph.heights, sph.want, sph.probes);
  cudaFree(d_particles), cudaFree(d_heights);
}
