// Clamps sensor readings in place, first to a narrow range and then to a wider one.
#include <iostream>

template <typename T>
__global__ void clampRange(T *data, T lo, T hi, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
        if (data[i] < lo)
            data[i] = lo;
        else if (data[i] > hi)
            data[i] = hi;
    }
}

int main()
{
    const int n = 30000;
    short *readings;
    cudaMallocManaged(&readings, n * sizeof(short));
    for (int i = 0; i < n; i++)
        readings[i] = static_cast<short>(i % 221 - 110);

    clampRange<short><<<8, 128>>>(readings, -100, 100, n);
    clampRange<short><<<8, 128>>>(readings, -128, 127, n);
    cudaDeviceSynchronize();

    int saturated = 0;
    for (int i = 0; i < n; i++)
        if (readings[i] == 100 || readings[i] == -100)
            saturated++;
    std::cout << "saturated: " << saturated << std::endl;
    std::cout << "reading 50: " << readings[50] << std::endl;
    cudaFree(readings);
    return 0;
}
