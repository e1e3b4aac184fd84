// Computes the seven-point Laplacian at the interior points of a 3-D field.
#include <stdio.h>

#define NX 20
#define NY 14
#define NZ 11
#define AT(i, j, k) (((k) * NY + (j)) * NX + (i))

#ifdef SINGLE
typedef float real;
#else
typedef double real;
#endif

__global__ void laplacian(const real *u, real *lap)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int j = blockIdx.y * blockDim.y + threadIdx.y;
    int k = blockIdx.z * blockDim.z + threadIdx.z;
    if (i < 1 || j < 1 || k < 1 || i > NX - 2 || j > NY - 2 || k > NZ - 2)
        return;
    real s = u[AT(i - 1, j, k)] + u[AT(i + 1, j, k)];
    s += u[AT(i, j - 1, k)] + u[AT(i, j + 1, k)];
    s += u[AT(i, j, k - 1)] + u[AT(i, j, k + 1)];
    lap[AT(i, j, k)] = s - 6 * u[AT(i, j, k)];
}

int main()
{
    real *u, *lap;
    cudaMallocManaged(&u, NX * NY * NZ * sizeof(real));
    cudaMallocManaged(&lap, NX * NY * NZ * sizeof(real));
    for (int k = 0; k < NZ; k++)
        for (int j = 0; j < NY; j++)
            for (int i = 0; i < NX; i++)
                u[AT(i, j, k)] = i * i + 2 * j * j + k * k * k;

    dim3 block(8, 4, 4);
    dim3 grid((NX + 7) / 8, (NY + 3) / 4, (NZ + 3) / 4);
    laplacian<<<grid, block>>>(u, lap);
    cudaDeviceSynchronize();

    for (int k = 1; k < NZ - 1; k += 4)
        printf("plane %d: %.1f\n", k, (double)lap[AT(5, 5, k)]);
    cudaFree(u);
    cudaFree(lap);
    return 0;
}
