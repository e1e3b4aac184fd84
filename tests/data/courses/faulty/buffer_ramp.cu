// Fills a device buffer with a linear ramp and prints its ends.
#include <iostream>
#include <vector>

struct Buffer {
    float *data;
    int size;
    explicit Buffer(int n) : size(n)
    {
        cudaMalloc(&data, n * sizeof(float));
    }
    ~Buffer()
    {
        cudaFree(data);
    }
};

__global__ void ramp(float *out, float slope, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = slope * i;
}

std::vector<float> fillRamp(Buffer buf, float slope)
{
    ramp<<<(buf.size + 127) / 128, 128>>>(buf.data, slope, buf.size);
    std::vector<float> host(buf.size);
    cudaMemcpy(host.data(), buf.data, buf.size * sizeof(float), cudaMemcpyDeviceToHost);
    return host;
}

int main()
{
    Buffer buf(1000);
    std::vector<float> values = fillRamp(buf, 0.5f);
    std::cout << values.front() << " ... " << values.back() << std::endl;
    return 0;
}
