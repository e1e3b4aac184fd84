// Computes small factorials by multiplying in one factor per launch.
#include <stdio.h>

#define COUNT 12

typedef unsigned int uint32;

__global__ void multiplyBy(uint32 *product, int factor)
{
    int i = threadIdx.x;
    if (factor <= i + 1)
        product[i] *= factor;
}

int main(void)
{
    uint32 result[COUNT];
    uint32 *d_product;
    cudaMalloc((void **)&d_product, COUNT * sizeof(uint32));
    cudaMemset(d_product, 1, COUNT * sizeof(uint32));

    for (int factor = 2; factor <= COUNT; factor++) {
        multiplyBy<<<1, COUNT>>>(d_product, factor);
    }
    cudaMemcpy(result, d_product, COUNT * sizeof(uint32), cudaMemcpyDeviceToHost);

    for (int i = 2; i < COUNT; i += 3) {
        printf("%d! = %u\n", i + 1, result[i]);
    }
    cudaFree(d_product);
    return 0;
}
