// Generates the first odd numbers and adds them up on the host.
#include <stdio.h>
#include <stdlib.h>

__global__ void odds(int *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = 2 * i + 1;
}

void deviceArray(int *ptr, int n)
{
    if (cudaMalloc((void **)&ptr, n * sizeof(int)) != cudaSuccess) {
        printf("out of memory\n");
        exit(1);
    }
}

int main(void)
{
    int n = 600;
    int *odd = (int *)calloc(n, sizeof(int));
    int *d_odd = NULL;
    deviceArray(d_odd, n);

    odds<<<(n + 127) / 128, 128>>>(d_odd, n);
    cudaMemcpy(odd, d_odd, n * sizeof(int), cudaMemcpyDeviceToHost);

    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += odd[i];
    printf("sum of %d odd numbers: %d\n", n, sum);
    cudaFree(d_odd);
    free(odd);
    return 0;
}
