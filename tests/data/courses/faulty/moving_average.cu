// Computes a five-point moving average with a shared-memory tile.
#include <stdio.h>

#define N 1024
#define R 2
#define TPB 128

__global__ void average(const float *in, float *out)
{
    __shared__ float tile[TPB + 2 * R];
    int t = threadIdx.x;
    int g = blockIdx.x * TPB + t;
    tile[t + R] = in[g];
    if (t < R)
        tile[t] = (g >= R) ? in[g - R] : 0.0f;
    if (t < R - 1)
        tile[t + R + TPB] = (g + TPB < N) ? in[g + TPB] : 0.0f;
    __syncthreads();
    float sum = 0.0f;
    for (int k = 0; k <= 2 * R; k++)
        sum += tile[t + k];
    out[g] = sum / (2 * R + 1);
}

int main()
{
    float in[N], out[N];
    for (int i = 0; i < N; i++)
        in[i] = (float)i;

    float *d_in, *d_out;
    cudaMalloc(&d_in, sizeof(in));
    cudaMalloc(&d_out, sizeof(out));
    cudaMemcpy(d_in, in, sizeof(in), cudaMemcpyHostToDevice);
    average<<<N / TPB, TPB>>>(d_in, d_out);
    cudaMemcpy(out, d_out, sizeof(out), cudaMemcpyDeviceToHost);

    for (int i = 125; i < 130; i++)
        printf("out[%d] = %.2f\n", i, out[i]);
    cudaFree(d_in);
    cudaFree(d_out);
    return 0;
}
