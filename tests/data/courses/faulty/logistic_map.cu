// Iterates the logistic map for many growth rates using compute and transfer streams.
#include <iostream>

__global__ void iterate(float *x, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        float rate = 2.0f + 0.9f * i / n;
        float v = 0.3f;
        for (int it = 0; it < 20000; it++)
            v = rate * v * (1.0f - v);
        x[i] = v;
    }
}

int main()
{
    const int n = 2048;
    float *h_x, *d_x;
    cudaMallocHost(&h_x, n * sizeof(float));
    cudaMalloc(&d_x, n * sizeof(float));

    cudaStream_t compute, transfer;
    cudaStreamCreate(&compute);
    cudaStreamCreate(&transfer);
    cudaMemsetAsync(d_x, 0, n * sizeof(float), compute);
    cudaStreamSynchronize(compute);

    iterate<<<n / 128, 128, 0, compute>>>(d_x, n);
    cudaMemcpyAsync(h_x, d_x, n * sizeof(float), cudaMemcpyDeviceToHost, transfer);
    cudaDeviceSynchronize();

    std::cout << h_x[0] << " " << h_x[n / 2] << " " << h_x[n - 1] << std::endl;
    cudaStreamDestroy(compute);
    cudaStreamDestroy(transfer);
    cudaFree(d_x);
    cudaFreeHost(h_x);
    return 0;
}
