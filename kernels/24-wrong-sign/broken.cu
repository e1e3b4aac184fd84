// Follows dust around a star, in polar coordinates.
#include "disk_polar.h"

// Flies straight for a time. "Outward" turns as the particle goes around,
// so the velocity is then restated along the new directions.
__device__ void coast(Polar &p, float time) {
  float out = p.r + time * p.vr, along = time * p.vt;
  float turn = atan2f(along, out), c = cosf(turn), s = sinf(turn);
  float vr = c * p.vr - s * p.vt;
  float vt = c * p.vt + s * p.vr;
  p = {sqrtf(out * out + along * along), p.angle + turn, vr, vt};
}

__global__ void orbit(Polar *particles, int n, int steps, Polar *track) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  Polar p = particles[i];
  for (int t = 0; t < steps; t++) {
    if (p.r >= STAR_RADIUS) {
      coast(p, DT / 2);
      p.vr -= DT / (p.r * p.r);
      coast(p, DT / 2);
    }
    if (i == 0) track[t] = p;
  }
  particles[i] = p;
}

int main() {
  Orbits disk(wb::param("n", 1000), wb::param("steps", 320),
              wb::param("seed", 1));
  Polar *d_dust, *d_track;
  CUDA_CHECK(cudaMalloc(&d_dust, disk.bytes));
  CUDA_CHECK(cudaMalloc(&d_track, disk.track_bytes));
  CUDA_CHECK(
      cudaMemcpy(d_dust, disk.particles, disk.bytes, cudaMemcpyHostToDevice));

  orbit<<<(disk.n + 255) / 256, 256>>>(d_dust, disk.n, disk.steps, d_track);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());
  CUDA_CHECK(
      cudaMemcpy(disk.particles, d_dust, disk.bytes, cudaMemcpyDeviceToHost));
  CUDA_CHECK(cudaMemcpy(disk.track, d_track, disk.track_bytes,
                        cudaMemcpyDeviceToHost));

  disk.measure();
  wb::check("radius", disk.radius, disk.want_radius, disk.n,
            disk.start_radius, 2e-3);
  wb::check<float>("momentum", disk.momentum, disk.want_momentum, disk.steps,
                   nullptr, 1e-3);
  cudaFree(d_dust), cudaFree(d_track);
}
