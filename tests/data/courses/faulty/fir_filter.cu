// Applies a four-tap filter held in constant memory to a signal.
#include <stdio.h>

#define N 512
#define TAPS 4

__constant__ float weights[TAPS];

__global__ void fir(const float *signal, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float acc = 0.0f;
    for (int i = 0; i < TAPS; i++)
        acc += weights[i] * signal[i + i];
    out[i] = acc;
}

int main()
{
    float taps[TAPS] = {0.1f, 0.4f, 0.4f, 0.1f};
    float signal[N + TAPS - 1];
    float out[N];
    for (int i = 0; i < N + TAPS - 1; i++)
        signal[i] = (float)(i % 50);

    float *d_signal, *d_out;
    cudaMalloc(&d_signal, sizeof(signal));
    cudaMalloc(&d_out, sizeof(out));
    cudaMemcpy(d_signal, signal, sizeof(signal), cudaMemcpyHostToDevice);
    cudaMemcpyToSymbol(weights, taps, sizeof(taps));
    fir<<<N / 128, 128>>>(d_signal, d_out);
    cudaMemcpy(out, d_out, sizeof(out), cudaMemcpyDeviceToHost);

    printf("%.2f %.2f %.2f\n", out[0], out[20], out[N - 1]);
    cudaFree(d_signal);
    cudaFree(d_out);
    return 0;
}
