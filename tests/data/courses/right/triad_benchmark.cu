// Runs the triad a = b + s * c several times between two events after a warm-up.
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CUDA_CHECK(call)                                              \
    do {                                                              \
        cudaError_t e = (call);                                       \
        if (e != cudaSuccess) {                                       \
            printf("line %d: %s\n", __LINE__, cudaGetErrorString(e)); \
            exit(1);                                                  \
        }                                                             \
    } while (0)

__global__ void warmUp()
{
}

__global__ void triad(float *a, const float *b, const float *c, float s, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        a[i] = b[i] + s * c[i];
}

int main()
{
    const int n = 1 << 16;
    const size_t bytes = n * sizeof(float);
    std::vector<float> a(n), b(n, 1.5f), c(n, 2.0f);
    float *d_a, *d_b, *d_c;
    CUDA_CHECK(cudaMalloc(&d_a, bytes));
    CUDA_CHECK(cudaMalloc(&d_b, bytes));
    CUDA_CHECK(cudaMalloc(&d_c, bytes));
    CUDA_CHECK(cudaMemcpy(d_b, b.data(), bytes, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(d_c, c.data(), bytes, cudaMemcpyHostToDevice));

    cudaEvent_t start, stop;
    CUDA_CHECK(cudaEventCreate(&start));
    CUDA_CHECK(cudaEventCreate(&stop));
    warmUp<<<1, 32>>>();
    triad<<<1, 256>>>(d_a, d_b, d_c, 0.0f, n);

    CUDA_CHECK(cudaEventRecord(start));
    for (int rep = 0; rep < 5; rep++)
        triad<<<n / 256, 256>>>(d_a, d_b, d_c, 3.0f, n);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaEventRecord(stop));
    CUDA_CHECK(cudaEventSynchronize(stop));
#ifdef SHOW_TIME
    float ms;
    CUDA_CHECK(cudaEventElapsedTime(&ms, start, stop));
    printf("%f ms\n", ms / 5);
#endif

    CUDA_CHECK(cudaMemcpy(a.data(), d_a, bytes, cudaMemcpyDeviceToHost));
    printf("a[0] = %.1f, a[n-1] = %.1f\n", a[0], a[n - 1]);
    CUDA_CHECK(cudaEventDestroy(start));
    CUDA_CHECK(cudaEventDestroy(stop));
    CUDA_CHECK(cudaFree(d_a));
    CUDA_CHECK(cudaFree(d_b));
    CUDA_CHECK(cudaFree(d_c));
    return 0;
}
