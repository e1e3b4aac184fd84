// Multiplies a dense matrix by a vector, one thread per row.
#include <cstdio>
#include <vector>

#define A_AT(r, c) A[(r) * cols + (c)]

__global__ void gemv(const float *A, const float *x, float *y, int rows, int cols)
{
    int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= rows)
        return;
    for (int c = 0; c < cols; c++)
        y[r] += A_AT(r, c) * x[c];
}

int main()
{
    const int rows = 150;
    const int cols = 60;
    std::vector<float> A(rows * cols), x(cols, 2.0f), y(rows, 0.0f);
    for (int i = 0; i < rows * cols; i++)
        A[i] = i % 7;

    float *d_A, *d_x, *d_y;
    cudaMalloc(&d_A, A.size() * sizeof(float));
    cudaMalloc(&d_x, x.size() * sizeof(float));
    cudaMalloc(&d_y, y.size() * sizeof(float));
    cudaMemcpy(d_A, A.data(), A.size() * sizeof(float), cudaMemcpyHostToDevice);
    cudaMemcpy(d_x, x.data(), x.size() * sizeof(float), cudaMemcpyHostToDevice);
    gemv<<<(rows + 63) / 64, 64>>>(d_A, d_x, d_y, rows, cols);
    cudaMemcpy(y.data(), d_y, y.size() * sizeof(float), cudaMemcpyDeviceToHost);

    printf("y[0] = %.1f, y[%d] = %.1f\n", y[0], rows - 1, y[rows - 1]);
    cudaFree(d_A);
    cudaFree(d_x);
    cudaFree(d_y);
    return 0;
}
