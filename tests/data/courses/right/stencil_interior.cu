// Applies a radius-3 summing stencil to the interior of an array with ghost cells.
#include <stdio.h>
#include <stdlib.h>

#define N 2048
#define RADIUS 3
#define BLOCK_SIZE 64

__global__ void stencil(const int *in, int *out)
{
    __shared__ int tile[BLOCK_SIZE + 2 * RADIUS];
    int g = blockIdx.x * blockDim.x + threadIdx.x;
    int l = threadIdx.x + RADIUS;
    tile[l] = in[g];
    if (threadIdx.x < RADIUS) {
        tile[l - RADIUS] = in[g - RADIUS];
        tile[l + BLOCK_SIZE] = in[g + BLOCK_SIZE];
    }
    __syncthreads();
    int sum = 0;
    for (int k = -RADIUS; k <= RADIUS; k++)
        sum += tile[l + k];
    out[g] = sum;
}

int main(void)
{
    size_t size = (N + 2 * RADIUS) * sizeof(int);
    int *in = (int *)malloc(size);
    int *out = (int *)malloc(N * sizeof(int));
    for (int i = 0; i < N + 2 * RADIUS; i++)
        in[i] = i % 10;

    int *d_in, *d_out;
    cudaMalloc((void **)&d_in, size);
    cudaMalloc((void **)&d_out, size);
    cudaMemcpy(d_in, in, size, cudaMemcpyHostToDevice);
    stencil<<<N / BLOCK_SIZE, BLOCK_SIZE>>>(d_in + RADIUS, d_out + RADIUS);
    cudaMemcpy(out, d_out + RADIUS, N * sizeof(int), cudaMemcpyDeviceToHost);

    printf("first %d\n", out[0]);
    printf("last %d\n", out[N - 1]);
    cudaFree(d_in);
    cudaFree(d_out);
    free(in);
    free(out);
    return 0;
}
