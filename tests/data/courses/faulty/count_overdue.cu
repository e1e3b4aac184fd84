// Counts how many library loans exceed each of several limits.
#include <iostream>
#include <vector>

__global__ void countAbove(const int *days, int n, int limit, int *count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && days[i] > limit)
        atomicAdd(count, 1);
}

int main()
{
    const int n = 2400;
    std::vector<int> days(n);
    for (int i = 0; i < n; i++)
        days[i] = (i * 7) % 60;

    int *d_days, *d_count;
    cudaMalloc(&d_days, n * sizeof(int));
    cudaMalloc(&d_count, sizeof(int));
    cudaMemcpy(d_days, days.data(), n * sizeof(int), cudaMemcpyHostToDevice);
    cudaMemset(d_count, 0, sizeof(int));

    for (int limit = 14; limit <= 42; limit += 14) {
        int count = 0;
        countAbove<<<(n + 255) / 256, 256>>>(d_days, n, limit, d_count);
        cudaMemcpy(&count, d_count, sizeof(int), cudaMemcpyDeviceToHost);
        std::cout << count << " of " << n << " loans exceed " << limit << " days\n";
    }
    cudaFree(d_days);
    cudaFree(d_count);
    return 0;
}
