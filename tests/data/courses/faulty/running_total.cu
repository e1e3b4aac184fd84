// Computes the running total of daily rainfall in one block.
#include <iostream>

#define DAYS 365

__global__ void inclusiveScan(const int *in, int *out)
{
    __shared__ int s[DAYS];
    int t = threadIdx.x;
    s[t] = in[t];
    __syncthreads();
    for (int offset = 1; offset < DAYS; offset *= 2) {
        if (t >= offset)
            s[t] += s[t - offset];
        __syncthreads();
    }
    out[t] = s[t];
}

int main()
{
    int *rain, *total;
    cudaMallocManaged(&rain, DAYS * sizeof(int));
    cudaMallocManaged(&total, DAYS * sizeof(int));
    for (int d = 0; d < DAYS; d++)
        rain[d] = d % 9 + 1;

    inclusiveScan<<<1, DAYS>>>(rain, total);
    cudaDeviceSynchronize();

    std::cout << "after 100 days: " << total[99] << "\n";
    std::cout << "after a year: " << total[DAYS - 1] << "\n";
    cudaFree(rain);
    cudaFree(total);
    return 0;
}
