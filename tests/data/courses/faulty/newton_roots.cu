// Approximates square roots by repeated averaging in unified memory.
#include <cstdio>

__global__ void refine(int n, const float *x, float *root)
{
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    int stride = blockDim.x * gridDim.x;
    for (int i = index; i < n; i += stride) {
        float r = root[i];
        for (int it = 0; it < 20; it++)
            r = 0.5f * (r + x[i] / r);
        root[i] = r;
    }
}

int main()
{
    const int N = 1 << 16;
    float *x, *root;
    cudaMallocManaged(&x, N * sizeof(float));
    cudaMallocManaged(&root, N * sizeof(float));
    for (int i = 0; i < N; i++) {
        x[i] = i + 1.0f;
        root[i] = 1.0f;
    }

    refine<<<8, 128>>>(N, x, root);

    float last = root[N - 1];
    printf("root of %d is %.3f\n", N, last);
    cudaFree(x);
    cudaFree(root);
    return 0;
}
