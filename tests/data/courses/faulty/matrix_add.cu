// Adds two rectangular matrices.
#include <stdio.h>

#define ROWS 40
#define COLS 100

__global__ void matAdd(const int *a, const int *b, int *c)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < ROWS && col < COLS)
        c[row * COLS + col] = a[row * COLS + col] + b[row * COLS + col];
}

int a[ROWS][COLS], b[ROWS][COLS], c[ROWS][COLS];

int main()
{
    for (int r = 0; r < ROWS; r++) {
        for (int k = 0; k < COLS; k++) {
            a[r][k] = r + 1;
            b[r][k] = 100 * k;
        }
    }
    int *dev_a, *dev_b, *dev_c;
    cudaMalloc((void **)&dev_a, sizeof(a));
    cudaMalloc((void **)&dev_b, sizeof(b));
    cudaMalloc((void **)&dev_c, sizeof(c));
    cudaMemcpy(dev_a, a, sizeof(a), cudaMemcpyHostToDevice);
    cudaMemcpy(dev_b, b, sizeof(b), cudaMemcpyHostToDevice);

    dim3 block(16, 16);
    dim3 grid((ROWS + block.x - 1) / block.x, (COLS + block.y - 1) / block.y);
    matAdd<<<grid, block>>>(dev_a, dev_b, dev_c);
    cudaMemcpy(c, dev_c, sizeof(c), cudaMemcpyDeviceToHost);

    printf("%d %d %d\n", c[0][0], c[20][30], c[ROWS - 1][COLS - 1]);
    cudaFree(dev_a);
    cudaFree(dev_b);
    cudaFree(dev_c);
    return 0;
}
