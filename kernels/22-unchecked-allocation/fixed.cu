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
  CUDA_CHECK(cudaMalloc(&d_heights, sph.probe_bytes));

  Particle *d_particles = nullptr;
  long long chunk = sph.n < 1 << 24 ? sph.n : 1 << 24;
  CUDA_CHECK(cudaMalloc(&d_particles, chunk * sizeof(Particle)));
  for (long long first = 0; first < sph.n; first += chunk) {
    long long count = sph.n - first < chunk ? sph.n - first : chunk;
    int grid = sph.blocks(count);
    update<<<grid, 256>>>(d_particles, first, count, sph.fluid, d_heights);
    CUDA_CHECK(cudaGetLastError());
  }
  CUDA_CHECK(cudaDeviceSynchronize());
  CUDA_CHECK(cudaMemcpy(sph.heights, d_heights, sph.probe_bytes,
                        cudaMemcpyDeviceToHost));

  wb::check("heights", sph.heights, sph.want, sph.probes);
  cudaFree(d_particles), cudaFree(d_heights);
}
