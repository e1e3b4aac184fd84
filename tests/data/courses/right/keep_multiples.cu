// Collects the multiples of seven from an array using an atomic output counter.
#include <algorithm>
#include <iostream>
#include <vector>

__global__ void keepMultiples(const int *in, int *out, int *count, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    if (in[i] % 7 == 0) {
        int slot = atomicAdd(count, 1);
        out[slot] = in[i];
    }
}

int main()
{
    const int n = 5000;
    std::vector<int> values(n);
    for (int i = 0; i < n; ++i)
        values[i] = (i * 37 + 11) % 1009;

    int *d_in, *d_out, *d_count;
    cudaMalloc(&d_in, n * sizeof(int));
    cudaMalloc(&d_out, n * sizeof(int));
    cudaMalloc(&d_count, sizeof(int));
    cudaMemcpy(d_in, values.data(), n * sizeof(int), cudaMemcpyHostToDevice);
    cudaMemset(d_count, 0, sizeof(int));

    keepMultiples<<<(n + 127) / 128, 128>>>(d_in, d_out, d_count, n);

    int count = 0;
    cudaMemcpy(&count, d_count, sizeof(int), cudaMemcpyDeviceToHost);
    std::vector<int> kept(count);
    cudaMemcpy(kept.data(), d_out, count * sizeof(int), cudaMemcpyDeviceToHost);
    std::sort(kept.begin(), kept.end());
    std::cout << "kept " << count << " of " << n << "\n";
    if (count > 0)
        std::cout << "range " << kept.front() << " to " << kept.back() << "\n";

    cudaFree(d_in);
    cudaFree(d_out);
    cudaFree(d_count);
    return 0;
}
