// Computes the trace of a square matrix stored in a struct.
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int width;
    int height;
    int *elements;
} Matrix;

__global__ void trace(const Matrix *m, int *result)
{
    int i = threadIdx.x;
    if (i < m->height)
        atomicAdd(result, m->elements[i * m->width + i]);
}

int main(void)
{
    Matrix A;
    A.width = 48;
    A.height = 48;
    A.elements = (int *)malloc(A.width * A.height * sizeof(int));
    for (int i = 0; i < A.width * A.height; i++)
        A.elements[i] = i % 10;

    Matrix *d_A;
    int *d_result;
    cudaMalloc((void **)&d_A, sizeof(Matrix));
    cudaMalloc((void **)&d_result, sizeof(int));
    cudaMemcpy(d_A, &A, sizeof(Matrix), cudaMemcpyHostToDevice);
    cudaMemset(d_result, 0, sizeof(int));
    trace<<<1, 64>>>(d_A, d_result);

    int result = 0;
    cudaMemcpy(&result, d_result, sizeof(int), cudaMemcpyDeviceToHost);
    printf("trace = %d\n", result);
    cudaFree(d_A);
    cudaFree(d_result);
    free(A.elements);
    return 0;
}
