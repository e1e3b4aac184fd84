// Builds a byte histogram of lower-case text with private bins in shared memory.
#include <stdio.h>
#include <stdlib.h>

#define NUM_BINS 256

__global__ void histo(const unsigned char *text, long size, unsigned int *bins)
{
    __shared__ unsigned int local[NUM_BINS];
    for (int b = threadIdx.x; b < NUM_BINS; b += blockDim.x)
        local[b] = 0;
    __syncthreads();
    for (long i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += blockDim.x * gridDim.x)
        atomicAdd(&local[text[i]], 1);
    __syncthreads();
    for (int b = threadIdx.x; b < NUM_BINS; b += blockDim.x)
        if (local[b] > 0)
            atomicAdd(&bins[b], local[b]);
}

int main(void)
{
    const long size = 40000;
    unsigned char *text = (unsigned char *)malloc(size);
    for (long i = 0; i < size; i++)
        text[i] = 'a' + (i * i + i / 3) % 26;

    unsigned char *dev_text;
    unsigned int *dev_bins;
    cudaMalloc((void **)&dev_text, size);
    cudaMalloc((void **)&dev_bins, NUM_BINS * sizeof(int));
    cudaMemcpy(dev_text, text, size, cudaMemcpyHostToDevice);
    free(text);
    cudaMemset(dev_bins, 0, NUM_BINS * sizeof(int));
    histo<<<10, 96>>>(dev_text, size, dev_bins);

    unsigned int bins[NUM_BINS];
    cudaMemcpy(bins, dev_bins, sizeof(bins), cudaMemcpyDeviceToHost);
    for (int c = 'a'; c <= 'e'; c++)
        printf("%c: %u\n", c, bins[c]);
    cudaFree(dev_text);
    cudaFree(dev_bins);
    return 0;
}
