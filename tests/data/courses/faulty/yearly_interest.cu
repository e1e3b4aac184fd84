// Adds a year of interest to a list of account balances.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

__global__ void interestKernel(float *balance, float rate, int n)
{
    int i = blockDim.x * blockIdx.x + threadIdx.x;
    if (i < n)
        balance[i] *= 1.0f + rate;
}

void addInterest(float *h_balance, float rate, int n)
{
    int size = n * sizeof(float);
    float *d_balance;
    cudaMalloc((void **)&d_balance, size);
    cudaMemcpy(d_balance, h_balance, size, cudaMemcpyHostToDevice);
    dim3 DimGrid(ceil(n / 256), 1, 1);
    dim3 DimBlock(256, 1, 1);
    interestKernel<<<DimGrid, DimBlock>>>(d_balance, rate, n);
    cudaMemcpy(h_balance, d_balance, size, cudaMemcpyDeviceToHost);
    cudaFree(d_balance);
}

int main()
{
    int n = 5000;
    float *balance = (float *)malloc(n * sizeof(float));
    for (int i = 0; i < n; i++)
        balance[i] = 100.0f + i;
    addInterest(balance, 0.05f, n);
    printf("first %.2f, last %.2f\n", balance[0], balance[n - 1]);
    free(balance);
    return 0;
}
