// Multiplies two matrices that are padded with zeros up to a multiple of the tile width.
#include <cstdio>
#include <vector>

#define TILE_WIDTH 16

__global__ void MatrixMulKernel(const float *M, const float *N, float *P, int width)
{
    __shared__ float Ms[TILE_WIDTH][TILE_WIDTH];
    __shared__ float Ns[TILE_WIDTH][TILE_WIDTH];
    int tx = threadIdx.x;
    int ty = threadIdx.y;
    int row = blockIdx.y * TILE_WIDTH + ty;
    int col = blockIdx.x * TILE_WIDTH + tx;
    float value = 0;
    for (int base = 0; base < width; base += TILE_WIDTH) {
        Ms[ty][tx] = M[row * width + base + tx];
        Ns[ty][tx] = N[(base + ty) * width + col];
        __syncthreads();
        for (int k = 0; k < TILE_WIDTH; ++k)
            value += Ms[ty][k] * Ns[k][tx];
        __syncthreads();
    }
    P[row * width + col] = value;
}

static float *uploadPadded(const std::vector<float> &m, int n, int padded)
{
    float *d;
    cudaMalloc(&d, padded * padded * sizeof(float));
    cudaMemset(d, 0, padded * padded * sizeof(float));
    cudaMemcpy2D(d, padded * sizeof(float), m.data(), n * sizeof(float),
                 n * sizeof(float), n, cudaMemcpyHostToDevice);
    return d;
}

int main()
{
    const int n = 41;
    const int padded = (n + TILE_WIDTH - 1) / TILE_WIDTH * TILE_WIDTH;
    std::vector<float> a(n * n), b(n * n), c(n * n);
    for (int i = 0; i < n * n; i++) {
        a[i] = i % 3;
        b[i] = i % 7;
    }
    float *d_a = uploadPadded(a, n, padded);
    float *d_b = uploadPadded(b, n, padded);
    float *d_c;
    cudaMalloc(&d_c, padded * padded * sizeof(float));

    dim3 dimBlock(TILE_WIDTH, TILE_WIDTH);
    dim3 dimGrid(padded / TILE_WIDTH, padded / TILE_WIDTH);
    MatrixMulKernel<<<dimGrid, dimBlock>>>(d_a, d_b, d_c, padded);
    cudaMemcpy2D(c.data(), n * sizeof(float), d_c, padded * sizeof(float),
                 n * sizeof(float), n, cudaMemcpyDeviceToHost);

    printf("corners: %.0f %.0f\n", c.front(), c.back());
    cudaFree(d_a);
    cudaFree(d_b);
    cudaFree(d_c);
    return 0;
}
