// Scales a vector to unit length in three kernels without leaving the device.
#include <cstdio>
#include <vector>

__global__ void partialSquares(const float *v, float *scratch, int n)
{
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    float acc = 0.0f;
    for (int i = id; i < n; i += gridDim.x * blockDim.x)
        acc += v[i] * v[i];
    scratch[id] = acc;
}

__global__ void finish(float *scratch, int count)
{
    for (int i = 1; i < count; i++)
        scratch[0] += scratch[i];
    scratch[0] = sqrtf(scratch[0]);
}

__global__ void divide(float *v, const float *norm, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        v[i] /= *norm;
}

int main()
{
    const int n = 10000;
    const int workers = 4 * 64;
    std::vector<float> v(n);
    for (int i = 0; i < n; i++)
        v[i] = float(i % 4);

    float *d_v, *d_scratch;
    cudaMalloc(&d_v, n * sizeof(float));
    cudaMalloc(&d_scratch, workers * sizeof(float));
    cudaMemcpy(d_v, v.data(), n * sizeof(float), cudaMemcpyHostToDevice);
    partialSquares<<<4, 64>>>(d_v, d_scratch, n);
    finish<<<1, 1>>>(d_scratch, workers);
    divide<<<(n + 255) / 256, 256>>>(d_v, d_scratch, n);
    cudaMemcpy(v.data(), d_v, n * sizeof(float), cudaMemcpyDeviceToHost);

    for (int i = 0; i < 4; i++)
        printf("v[%d] = %.6f\n", i, v[i]);
    cudaFree(d_v);
    cudaFree(d_scratch);
    return 0;
}
