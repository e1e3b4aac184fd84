// Synthesises a square wave from its harmonics in a stream.
#include <stdio.h>

#define SAMPLES (1 << 17)

__global__ void synthesise(float *wave)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float phase = 6.2831853f * i / SAMPLES;
    float sum = 0.0f;
    for (int k = 1; k < 60; k += 2)
        sum += sinf(k * phase) / k;
    wave[i] = sum;
}

int main(void)
{
    float *h_wave, *d_wave;
    cudaMallocHost((void **)&h_wave, SAMPLES * sizeof(float));
    cudaMalloc((void **)&d_wave, SAMPLES * sizeof(float));
    for (int i = 0; i < SAMPLES; i++)
        h_wave[i] = 0.0f;

    cudaStream_t stream;
    cudaStreamCreate(&stream);
    synthesise<<<SAMPLES / 256, 256, 0, stream>>>(d_wave);
    cudaMemcpyAsync(h_wave, d_wave, SAMPLES * sizeof(float), cudaMemcpyDeviceToHost, stream);
    float trough = h_wave[3 * SAMPLES / 4];
    cudaStreamSynchronize(stream);

    printf("trough %.4f\n", trough);
    cudaStreamDestroy(stream);
    cudaFree(d_wave);
    cudaFreeHost(h_wave);
    return 0;
}
