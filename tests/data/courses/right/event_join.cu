// Builds two sequences in separate streams and subtracts them after an event.
#include <cstdio>

__global__ void sequence(int *out, int step, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = i * step;
}

__global__ void subtract(int *a, const int *b, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        a[i] -= b[i];
}

int main()
{
    const int n = 20000;
    const int blocks = (n + 255) / 256;
    int *d_a, *d_b, *h_a;
    cudaMalloc(&d_a, n * sizeof(int));
    cudaMalloc(&d_b, n * sizeof(int));
    cudaHostAlloc(&h_a, n * sizeof(int), cudaHostAllocDefault);

    cudaStream_t left, right;
    cudaEvent_t ready, done;
    cudaStreamCreateWithFlags(&left, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&right, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&ready, cudaEventDisableTiming);
    cudaEventCreateWithFlags(&done, cudaEventDisableTiming);

    sequence<<<blocks, 256, 0, left>>>(d_a, 7, n);
    sequence<<<blocks, 256, 0, right>>>(d_b, 3, n);
    cudaEventRecord(ready, right);
    cudaStreamWaitEvent(left, ready, 0);
    subtract<<<blocks, 256, 0, left>>>(d_a, d_b, n);
    cudaMemcpyAsync(h_a, d_a, n * sizeof(int), cudaMemcpyDeviceToHost, left);
    cudaEventRecord(done, left);
    cudaEventSynchronize(done);
    printf("%d %d %d\n", h_a[1], h_a[100], h_a[n - 1]);

    cudaEventDestroy(ready);
    cudaEventDestroy(done);
    cudaStreamDestroy(left);
    cudaStreamDestroy(right);
    cudaFree(d_a);
    cudaFree(d_b);
    cudaFreeHost(h_a);
    return 0;
}
