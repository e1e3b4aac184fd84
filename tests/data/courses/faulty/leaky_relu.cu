// Applies a leaky rectifier to a vector.
#include <cstdio>
#include <vector>

template <typename T>
__global__ void leakyRelu(const T *in, T *out, T slope, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    T v = in[i];
    out[i] = v > 0 ? v : slope * v;
}

int main()
{
    const int n = 3000;
    std::vector<float> x(n), y(n);
    for (int i = 0; i < n; i++)
        x[i] = float(i % 21 - 10);

    float *d_x, *d_y;
    cudaMalloc(&d_x, n * sizeof(float));
    cudaMalloc(&d_y, n * sizeof(float));
    cudaMemcpy(d_x, x.data(), n * sizeof(float), cudaMemcpyHostToDevice);

    int threads = 256;
    int blocks = (n + threads - 1) / threads;
    leakyRelu<<<blocks, threads>>>(d_x, d_y, 0.1f, n);
    cudaMemcpy(y.data(), d_y, n * sizeof(float), cudaMemcpyDeviceToHost);

    printf("%.2f %.2f %.2f\n", y[0], y[15], y[n - 1]);
    cudaFree(d_x);
    cudaFree(d_y);
    return 0;
}
