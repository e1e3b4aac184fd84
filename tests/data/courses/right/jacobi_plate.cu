// Relaxes the temperature of a plate with fixed edges using Jacobi iteration.
#include <cstdio>
#include <utility>
#include <vector>

constexpr int NX = 50;
constexpr int NY = 34;

__global__ void relax(const double *__restrict__ t, double *__restrict__ tnew)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x + 1;
    int y = blockIdx.y * blockDim.y + threadIdx.y + 1;
    if (x < NX - 1 && y < NY - 1) {
        int c = y * NX + x;
        tnew[c] = 0.25 * (t[c - 1] + t[c + 1] + t[c - NX] + t[c + NX]);
    }
}

int main()
{
    std::vector<double> plate(NX * NY, 0.0);
    for (int x = 0; x < NX; x++)
        plate[x] = 100.0;
    size_t bytes = plate.size() * sizeof(double);

    double *cur, *next;
    cudaMalloc(&cur, bytes);
    cudaMalloc(&next, bytes);
    cudaMemcpy(cur, plate.data(), bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(next, cur, bytes, cudaMemcpyDeviceToDevice);

    dim3 block(16, 8);
    dim3 grid((NX - 2 + 15) / 16, (NY - 2 + 7) / 8);
    for (int it = 0; it < 25; it++) {
        relax<<<grid, block>>>(cur, next);
        std::swap(cur, next);
    }
    cudaMemcpy(plate.data(), cur, bytes, cudaMemcpyDeviceToHost);

    for (int y = 0; y < 4; y++)
        printf("row %d: %.4f\n", y, plate[y * NX + NX / 2]);
    cudaFree(cur);
    cudaFree(next);
    return 0;
}
