// Computes an exclusive prefix sum with an up-sweep and a down-sweep in one block.
#include <stdio.h>

#define LEN 512

__global__ void scan(unsigned *data, int n)
{
    extern __shared__ unsigned tree[];
    int t = threadIdx.x;
    tree[2 * t] = data[2 * t];
    tree[2 * t + 1] = data[2 * t + 1];
    for (int step = 1; step < n; step *= 2) {
        __syncthreads();
        int right = (t + 1) * 2 * step - 1;
        if (right < n)
            tree[right] += tree[right - step];
    }
    if (t == 0)
        tree[n - 1] = 0;
    for (int step = n / 2; step >= 1; step /= 2) {
        __syncthreads();
        int right = (t + 1) * 2 * step - 1;
        if (right < n) {
            unsigned left = tree[right - step];
            tree[right - step] = tree[right];
            tree[right] += left;
        }
    }
    __syncthreads();
    data[2 * t] = tree[2 * t];
    data[2 * t + 1] = tree[2 * t + 1];
}

int main()
{
    unsigned h_data[LEN];
    for (int i = 0; i < LEN; i++)
        h_data[i] = i % 5 + 1;

    unsigned *d_data;
    cudaMalloc((void **)&d_data, sizeof(h_data));
    cudaMemcpy(d_data, h_data, sizeof(h_data), cudaMemcpyHostToDevice);
    scan<<<1, LEN / 2, LEN * sizeof(unsigned)>>>(d_data, LEN);
    cudaMemcpy(h_data, d_data, sizeof(h_data), cudaMemcpyDeviceToHost);

    printf("%u %u %u ... %u\n", h_data[0], h_data[1], h_data[2], h_data[LEN - 1]);
    cudaFree(d_data);
    return 0;
}
