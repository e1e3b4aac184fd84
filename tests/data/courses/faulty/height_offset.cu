// Raises every point of a height map held in pitched memory.
#include <stdio.h>

#define WIDTH 50
#define HEIGHT 30

__global__ void lift(float *map, size_t pitch, float amount)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < WIDTH && y < HEIGHT) {
        float *row = map + y * WIDTH;
        row[x] += amount;
    }
}

int main()
{
    float map[HEIGHT][WIDTH];
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            map[y][x] = x + y;

    float *d_map;
    size_t pitch;
    size_t rowBytes = WIDTH * sizeof(float);
    cudaMallocPitch((void **)&d_map, &pitch, rowBytes, HEIGHT);
    cudaMemcpy2D(d_map, pitch, map, rowBytes, rowBytes, HEIGHT, cudaMemcpyHostToDevice);

    dim3 block(16, 16);
    dim3 grid((WIDTH + 15) / 16, (HEIGHT + 15) / 16);
    lift<<<grid, block>>>(d_map, pitch, 100.0f);
    cudaMemcpy2D(map, rowBytes, d_map, pitch, rowBytes, HEIGHT, cudaMemcpyDeviceToHost);

    printf("%.0f %.0f %.0f\n", map[0][0], map[15][25], map[HEIGHT - 1][WIDTH - 1]);
    cudaFree(d_map);
    return 0;
}
