// Evaluates a cubic whose coefficients occupy the start of a constant-memory table.
#include <stdio.h>

#define MAX_TERMS 16
#define POINTS 300

__constant__ float c_coeff[MAX_TERMS];

__global__ void horner(float *y, float x0, float dx, int terms)
{
    int i = threadIdx.x + blockDim.x * blockIdx.x;
    if (i < POINTS) {
        float x = x0 + i * dx;
        float acc = 0.0f;
        for (int k = terms - 1; k >= 0; k--)
            acc = acc * x + c_coeff[k];
        y[i] = acc;
    }
}

int main()
{
    float coeff[] = {1.0f, -2.0f, 0.0f, 0.5f};
    int terms = sizeof(coeff) / sizeof(coeff[0]);
    float y[POINTS];

    float *d_y;
    cudaMalloc(&d_y, sizeof y);
    cudaMemcpyToSymbol(c_coeff, coeff, sizeof coeff);
    horner<<<POINTS / 64 + 1, 64>>>(d_y, -2.0f, 0.125f, terms);
    cudaMemcpy(y, d_y, sizeof y, cudaMemcpyDeviceToHost);

    for (int i = 0; i < POINTS; i += 100)
        printf("y[%d] = %.3f\n", i, y[i]);
    cudaFree(d_y);
    return 0;
}
