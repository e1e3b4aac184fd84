// Multiplies two vectors element by element using a single host staging array.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__global__ void multiply(const int *a, const int *b, int *c, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] * b[i];
}

int main(void)
{
    const int n = 1500;
    const size_t bytes = n * sizeof(int);
    int *stage = (int *)malloc(bytes);
    int *d_a, *d_b, *d_c;
    cudaMalloc((void **)&d_a, bytes);
    cudaMalloc((void **)&d_b, bytes);
    cudaMalloc((void **)&d_c, bytes);

    for (int i = 0; i < n; i++)
        stage[i] = i;
    cudaMemcpy(d_a, stage, bytes, cudaMemcpyHostToDevice);
    for (int i = 0; i < n; i++)
        stage[i] = n - i;
    cudaMemcpy(d_b, stage, bytes, cudaMemcpyHostToDevice);
    memset(stage, 0, bytes);

    multiply<<<(n + 255) / 256, 256>>>(d_a, d_b, d_c, n);
    cudaMemcpy(stage, d_c, bytes, cudaMemcpyDeviceToHost);
    printf("c[1] = %d\n", stage[1]);
    printf("c[%d] = %d\n", n / 2, stage[n / 2]);

    cudaFree(d_a);
    cudaFree(d_b);
    cudaFree(d_c);
    free(stage);
    return 0;
}
