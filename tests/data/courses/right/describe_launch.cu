// Prints the shape of several launches from the last thread of each grid.
#include <stdio.h>

__device__ int flatThread()
{
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__global__ void describe(int label)
{
    int perBlock = blockDim.x * blockDim.y * blockDim.z;
    int blocks = gridDim.x * gridDim.y;
    int block = blockIdx.y * gridDim.x + blockIdx.x;
    int id = block * perBlock + flatThread();
    if (id == blocks * perBlock - 1)
        printf("launch %d: %d blocks of %d threads, last id %d\n", label, blocks, perBlock, id);
}

int main()
{
    describe<<<1, 1>>>(1);
    cudaDeviceSynchronize();

    describe<<<3, 5>>>(2);
    cudaDeviceSynchronize();

    describe<<<dim3(2, 3), dim3(4, 2, 2)>>>(3);
    cudaError_t err = cudaDeviceSynchronize();
    if (err != cudaSuccess) {
        printf("error: %s\n", cudaGetErrorString(err));
        return 1;
    }
    cudaDeviceReset();
    return 0;
}
