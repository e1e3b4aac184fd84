// Takes differences of neighbouring values directly in mapped host memory.
#include <stdio.h>

#define N 1000

__global__ void differences(const int *in, int *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i <= N - 2)
        out[i] = in[i + 1] - in[i];
}

int main(void)
{
    int *h_in, *h_out;
    cudaHostAlloc((void **)&h_in, N * sizeof(int), cudaHostAllocMapped);
    cudaHostAlloc((void **)&h_out, (N - 1) * sizeof(int), cudaHostAllocMapped);

    int *d_in, *d_out;
    cudaHostGetDevicePointer((void **)&d_in, h_in, 0);
    cudaHostGetDevicePointer((void **)&d_out, h_out, 0);
    for (int i = 0; i < N; i++)
        h_in[i] = i * i;

    differences<<<4, 256>>>(d_in, d_out);
    cudaDeviceSynchronize();

    printf("first %d\n", h_out[0]);
    printf("last %d\n", h_out[N - 2]);
    cudaFreeHost(h_in);
    cudaFreeHost(h_out);
    return 0;
}
