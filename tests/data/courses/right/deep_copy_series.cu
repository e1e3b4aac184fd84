// Applies a gain to a series described by a struct that is deep-copied to the device.
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int length;
    float gain;
    float *samples;
} Series;

__global__ void amplify(Series *s)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < s->length)
        s->samples[i] *= s->gain;
}

int main(void)
{
    Series host;
    host.length = 700;
    host.gain = 2.5f;
    size_t bytes = host.length * sizeof(float);
    host.samples = (float *)malloc(bytes);
    for (int i = 0; i < host.length; i++)
        host.samples[i] = (float)i;

    Series mirror = host;
    cudaMalloc((void **)&mirror.samples, bytes);
    cudaMemcpy(mirror.samples, host.samples, bytes, cudaMemcpyHostToDevice);
    Series *d_series;
    cudaMalloc((void **)&d_series, sizeof(Series));
    cudaMemcpy(d_series, &mirror, sizeof(Series), cudaMemcpyHostToDevice);

    amplify<<<(host.length + 127) / 128, 128>>>(d_series);
    cudaMemcpy(host.samples, mirror.samples, bytes, cudaMemcpyDeviceToHost);
    printf("%.1f %.1f\n", host.samples[1], host.samples[host.length - 1]);

    cudaFree(mirror.samples);
    cudaFree(d_series);
    free(host.samples);
    return 0;
}
