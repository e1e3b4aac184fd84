// Counts Collatz steps for many starting values and fetches two small windows of the table.
#include <stdio.h>

typedef unsigned long long u64;

__global__ void collatz(int *steps, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    u64 v = i + 1;
    int count = 0;
    while (v != 1 && count < 1000) {
        v = (v & 1) ? 3 * v + 1 : v / 2;
        count++;
    }
    steps[i] = count;
}

int main()
{
    const int n = 4000;
    int *d_steps;
    cudaMalloc(&d_steps, n * sizeof(int));
    collatz<<<(n - 1) / 96 + 1, 96>>>(d_steps, n);

    int window[4];
    cudaMemcpy(window, d_steps + 25, 4 * sizeof(int), cudaMemcpyDeviceToHost);
    for (int k = 0; k < 4; k++)
        printf("%d takes %d steps\n", 26 + k, window[k]);

    int last;
    cudaMemcpy(&last, &d_steps[n - 1], sizeof(int), cudaMemcpyDeviceToHost);
    printf("%d takes %d steps\n", n, last);
    cudaFree(d_steps);
    return 0;
}
