// Sums an integer array with a tree reduction that works for any block size.
#include <stdio.h>
#include <stdlib.h>

#define THREADS 200

__global__ void blockSum(const int *in, int *partial, int n)
{
    __shared__ int s[THREADS];
    int tid = threadIdx.x;
    int i = blockIdx.x * THREADS + tid;
    s[tid] = (i < n) ? in[i] : 0;
    __syncthreads();
    int active = THREADS;
    while (active > 1) {
        int half = (active + 1) / 2;
        if (tid + half < active)
            s[tid] += s[tid + half];
        __syncthreads();
        active = half;
    }
    if (tid == 0)
        partial[blockIdx.x] = s[0];
}

int main(void)
{
    int n = 12345;
    int blocks = (n + THREADS - 1) / THREADS;
    int *h = (int *)malloc(n * sizeof(int));
    int expected = 0;
    for (int i = 0; i < n; i++) {
        h[i] = i % 17;
        expected += h[i];
    }

    int *d_in, *d_partial;
    cudaMalloc((void **)&d_in, n * sizeof(int));
    cudaMalloc((void **)&d_partial, blocks * sizeof(int));
    cudaMemcpy(d_in, h, n * sizeof(int), cudaMemcpyHostToDevice);
    blockSum<<<blocks, THREADS>>>(d_in, d_partial, n);
    blockSum<<<1, THREADS>>>(d_partial, d_in, blocks);

    int total;
    cudaMemcpy(&total, d_in, sizeof(int), cudaMemcpyDeviceToHost);
    printf("gpu %d, cpu %d\n", total, expected);
    cudaFree(d_in);
    cudaFree(d_partial);
    free(h);
    return 0;
}
