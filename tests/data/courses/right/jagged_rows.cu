// Fills the rows of a jagged array with binomial coefficients through a pointer table.
#include <stdio.h>

#define ROWS 12

__global__ void binomials(int **rows)
{
    int n = blockIdx.x;
    int k = threadIdx.x;
    if (k <= n) {
        int value = 1;
        for (int j = 1; j <= k; j++)
            value = value * (n - j + 1) / j;
        rows[n][k] = value;
    }
}

int main(void)
{
    int *h_rows[ROWS];
    for (int r = 0; r < ROWS; r++)
        cudaMalloc((void **)&h_rows[r], (r + 1) * sizeof(int));

    int **d_rows;
    cudaMalloc((void **)&d_rows, ROWS * sizeof(int *));
    cudaMemcpy(d_rows, h_rows, ROWS * sizeof(int *), cudaMemcpyHostToDevice);
    binomials<<<ROWS, ROWS>>>(d_rows);

    int line[ROWS];
    for (int r = 3; r < ROWS; r += 4) {
        cudaMemcpy(line, h_rows[r], (r + 1) * sizeof(int), cudaMemcpyDeviceToHost);
        for (int k = 0; k <= r; k++)
            printf("%d ", line[k]);
        printf("\n");
    }

    for (int r = 0; r < ROWS; r++)
        cudaFree(h_rows[r]);
    cudaFree(d_rows);
    return 0;
}
