// Computes an integer dot product, finishing each block's reduction inside one warp.
#include <stdio.h>

template <unsigned BLOCK>
__global__ void dot(const int *a, const int *b, unsigned long long *result, int n)
{
    __shared__ int s[BLOCK];
    unsigned tid = threadIdx.x;
    int i = blockIdx.x * BLOCK * 2 + tid;
    int acc = 0;
    if (i < n)
        acc = a[i] * b[i];
    if (i + BLOCK < n)
        acc += a[i + BLOCK] * b[i + BLOCK];
    s[tid] = acc;
    __syncthreads();
    if (BLOCK >= 128) {
        for (unsigned step = BLOCK / 2; step > 32; step >>= 1) {
            if (tid < step)
                s[tid] += s[tid + step];
            __syncthreads();
        }
    }
    if (tid < 32) {
        for (unsigned step = 32; step > 0; step >>= 1) {
            if (tid < step)
                s[tid] += s[tid + step];
            __syncwarp();
        }
    }
    if (tid == 0)
        atomicAdd(result, (unsigned long long)s[0]);
}

__managed__ unsigned long long total = 0;

int main()
{
    const int n = 9999;
    int *a, *b;
    cudaMallocManaged(&a, n * sizeof(int));
    cudaMallocManaged(&b, n * sizeof(int));
    unsigned long long expected = 0;
    for (int i = 0; i < n; i++) {
        a[i] = i % 11;
        b[i] = i % 23;
        expected += a[i] * b[i];
    }

    dot<256><<<(n + 511) / 512, 256>>>(a, b, &total, n);
    cudaStreamSynchronize(0);
    printf("dot = %llu, expected %llu\n", total, expected);
    cudaFree(a);
    cudaFree(b);
    return 0;
}
