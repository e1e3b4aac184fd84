// Simulates heat diffusion along a rod with explicit time steps.
#include <cstdio>
#include <vector>

__global__ void step(float *u, float alpha, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i > 0 && i < n - 1) {
        float curvature = u[i - 1] - 2.0f * u[i] + u[i + 1];
        u[i] += alpha * curvature;
    }
}

int main()
{
    const int n = 300000;
    std::vector<float> u(n);
    for (int i = 0; i < n; i++)
        u[i] = (i % 2) ? 100.0f : 0.0f;

    float *d_u;
    cudaMalloc(&d_u, n * sizeof(float));
    cudaMemcpy(d_u, u.data(), n * sizeof(float), cudaMemcpyHostToDevice);
    for (int t = 0; t < 3; t++)
        step<<<(n + 255) / 256, 256>>>(d_u, 0.1f, n);
    cudaMemcpy(u.data(), d_u, n * sizeof(float), cudaMemcpyDeviceToHost);

    double spread = 0;
    for (float v : u)
        spread += (v - 50.0) * (v - 50.0);
    printf("variance %.6f\n", spread / n);
    cudaFree(d_u);
    return 0;
}
