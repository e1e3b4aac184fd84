// Computes the kinetic energy of a set of bodies of equal mass.
#include <stdio.h>
#include <stdlib.h>

__global__ void energy(const double *speed, double *e, double mass, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        e[i] = 0.5 * mass * speed[i] * speed[i];
}

int main(void)
{
    int n = 2000;
    double *speed = (double *)malloc(n * sizeof(double));
    double *e = (double *)malloc(n * sizeof(double));
    for (int i = 0; i < n; i++)
        speed[i] = 1.0 + i % 20;

    double *d_speed, *d_e;
    cudaMalloc((void **)&d_speed, n * sizeof(double));
    cudaMalloc((void **)&d_e, n * sizeof(double));
    cudaMemcpy(d_speed, speed, n * sizeof(float), cudaMemcpyHostToDevice);
    energy<<<(n + 255) / 256, 256>>>(d_speed, d_e, 4.0, n);
    cudaMemcpy(e, d_e, n * sizeof(double), cudaMemcpyDeviceToHost);

    printf("e[0] = %.1f\n", e[0]);
    printf("e[%d] = %.1f\n", n - 1, e[n - 1]);
    cudaFree(d_speed);
    cudaFree(d_e);
    free(speed);
    free(e);
    return 0;
}
