// Multiplies two square matrices using shared-memory tiles.
#include <stdio.h>
#include <stdlib.h>

#define TILE 32

__global__ void matMul(const float *A, const float *B, float *C, int n)
{
    __shared__ float As[TILE][TILE];
    __shared__ float Bs[TILE][TILE];
    int tx = threadIdx.x;
    int ty = threadIdx.y;
    int row = blockIdx.y * TILE + ty;
    int col = blockIdx.x * TILE + tx;
    float sum = 0.0f;
    for (int ph = 0; ph < n / TILE; ph++) {
        As[ty][tx] = A[row * n + ph * TILE + tx];
        Bs[ty][tx] = B[(ph * TILE + ty) * n + col];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += As[ty][k] * Bs[k][tx];
    }
    C[row * n + col] = sum;
}

int main()
{
    const int n = 128;
    size_t size = n * n * sizeof(float);
    float *A = (float *)malloc(size);
    float *B = (float *)malloc(size);
    float *C = (float *)malloc(size);
    for (int i = 0; i < n * n; i++) {
        A[i] = i % 5;
        B[i] = i % 7;
    }
    float *d_A, *d_B, *d_C;
    cudaMalloc(&d_A, size);
    cudaMalloc(&d_B, size);
    cudaMalloc(&d_C, size);
    cudaMemcpy(d_A, A, size, cudaMemcpyHostToDevice);
    cudaMemcpy(d_B, B, size, cudaMemcpyHostToDevice);
    matMul<<<dim3(n / TILE, n / TILE), dim3(TILE, TILE)>>>(d_A, d_B, d_C, n);
    cudaMemcpy(C, d_C, size, cudaMemcpyDeviceToHost);

    double total = 0;
    for (int i = 0; i < n * n; i++)
        total += C[i];
    printf("checksum %.0f\n", total);
    cudaFree(d_A);
    cudaFree(d_B);
    cudaFree(d_C);
    free(A);
    free(B);
    free(C);
    return 0;
}
