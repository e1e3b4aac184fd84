// Adds up a list of sales with a block reduction.
#include <stdio.h>

#define N 4000
#define THREADS 100

__global__ void reduce(const int *in, int *total)
{
    __shared__ int cache[THREADS];
    int t = threadIdx.x;
    cache[t] = in[blockIdx.x * blockDim.x + t];
    __syncthreads();
    for (int s = blockDim.x / 2; s > 0; s /= 2) {
        if (t < s)
            cache[t] += cache[t + s];
        __syncthreads();
    }
    if (t == 0)
        atomicAdd(total, cache[0]);
}

int main(void)
{
    static int sales[N];
    for (int i = 0; i < N; i++)
        sales[i] = 1 + i % 30;

    int *d_sales, *d_total;
    int total = 0;
    cudaMalloc((void **)&d_sales, sizeof(sales));
    cudaMalloc((void **)&d_total, sizeof(int));
    cudaMemcpy(d_sales, sales, sizeof(sales), cudaMemcpyHostToDevice);
    cudaMemcpy(d_total, &total, sizeof(int), cudaMemcpyHostToDevice);
    reduce<<<N / THREADS, THREADS>>>(d_sales, d_total);
    cudaMemcpy(&total, d_total, sizeof(int), cudaMemcpyDeviceToHost);

    printf("total sales: %d\n", total);
    cudaFree(d_sales);
    cudaFree(d_total);
    return 0;
}
