// Makes a recorded sound louder, with one thread for each sample.
#include "sound.h"

struct Sound {
  int count;
  float gain;
  float *samples;
};

__global__ void amplify(Sound *sound) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < sound->count) sound->samples[i] *= sound->gain;
}

int main() {
  Recording r(wb::param("n", 48000), wb::param("seed", 1));
  Sound sound = {r.count, r.gain, r.samples};
  Sound *d_sound;
  CUDA_CHECK(cudaMalloc(&d_sound, sizeof(Sound)));
  CUDA_CHECK(cudaMemcpy(d_sound, &sound, sizeof(Sound),
                        cudaMemcpyHostToDevice));

  amplify<<<(r.count + 255) / 256, 256>>>(d_sound);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());

  CUDA_CHECK(cudaMemcpy(&sound, d_sound, sizeof(Sound),
                        cudaMemcpyDeviceToHost));
  wb::check("samples", r.samples, r.want, r.count, r.start);
  CUDA_CHECK(cudaFree(d_sound));
}
