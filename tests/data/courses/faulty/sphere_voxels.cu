// Counts the voxels of a cube that lie inside a sphere.
#include <stdio.h>

#define DIM 48

__global__ void countInside(int *count, float radius)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    float dx = x - DIM / 2.0f;
    float dy = y - DIM / 2.0f;
    float dz = z - DIM / 2.0f;
    if (dx * dx + dy * dy + dz * dz <= radius * radius)
        atomicAdd(count, 1);
}

int main()
{
    int *count;
    cudaMallocManaged(&count, sizeof(int));
    *count = 0;

    dim3 block(16, 16, 8);
    dim3 grid(DIM / block.x, DIM / block.y, DIM / block.z);
    countInside<<<grid, block>>>(count, 20.0f);
    cudaDeviceSynchronize();

    printf("%d voxels inside\n", *count);
    cudaFree(count);
    return 0;
}
