// Sorts 200 keys with a bitonic network after padding them to 256.
#include <limits.h>
#include <stdio.h>

#define COUNT 200
#define PADDED 256

__global__ void pad(int *keys)
{
    keys[COUNT + threadIdx.x] = INT_MAX;
}

__global__ void compareExchange(int *keys, int span, int gap)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int partner = i ^ gap;
    if (partner < i)
        return;
    bool ascending = (i & span) == 0;
    int a = keys[i];
    int b = keys[partner];
    if ((a > b) == ascending) {
        keys[i] = b;
        keys[partner] = a;
    }
}

int main()
{
    int keys[COUNT];
    for (int i = 0; i < COUNT; i++)
        keys[i] = (i * 7919 + 5) % 1000;

    int *d_keys;
    cudaMalloc(&d_keys, PADDED * sizeof(int));
    cudaMemcpy(d_keys, keys, COUNT * sizeof(int), cudaMemcpyHostToDevice);
    pad<<<1, PADDED - COUNT>>>(d_keys);
    for (int span = 2; span <= PADDED; span *= 2)
        for (int gap = span / 2; gap > 0; gap /= 2)
            compareExchange<<<PADDED / 64, 64>>>(d_keys, span, gap);
    cudaMemcpy(keys, d_keys, COUNT * sizeof(int), cudaMemcpyDeviceToHost);

    int ordered = 1;
    for (int i = 1; i < COUNT; i++)
        ordered = ordered && keys[i - 1] <= keys[i];
    printf("sorted: %s\n", ordered ? "yes" : "no");
    printf("min %d, max %d\n", keys[0], keys[COUNT - 1]);
    cudaFree(d_keys);
    return 0;
}
