// Counts people in each decade of age with per-block histograms.
#include <stdio.h>
#include <stdlib.h>

#define GROUPS 10

__global__ void groupAges(const unsigned char *age, unsigned *groups, int n)
{
    __shared__ unsigned bins[GROUPS];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(&bins[age[i] / 10], 1u);
    __syncthreads();
    if (threadIdx.x < GROUPS)
        atomicAdd(&groups[threadIdx.x], bins[threadIdx.x]);
}

int main(void)
{
    const int n = 400000;
    unsigned char *age = (unsigned char *)malloc(n);
    for (int i = 0; i < n; i++)
        age[i] = (i * 13) % 100;

    unsigned char *d_age;
    unsigned *d_groups;
    unsigned groups[GROUPS];
    cudaMalloc((void **)&d_age, n);
    cudaMalloc((void **)&d_groups, sizeof(groups));
    cudaMemcpy(d_age, age, n, cudaMemcpyHostToDevice);
    cudaMemset(d_groups, 0, sizeof(groups));
    groupAges<<<(n + 255) / 256, 256>>>(d_age, d_groups, n);
    cudaMemcpy(groups, d_groups, sizeof(groups), cudaMemcpyDeviceToHost);

    for (int g = 0; g < GROUPS; g += 3)
        printf("%d-%d: %u\n", 10 * g, 10 * g + 9, groups[g]);
    cudaFree(d_age);
    cudaFree(d_groups);
    free(age);
    return 0;
}
