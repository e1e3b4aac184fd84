// Sums each row of a matrix with one warp per row and shuffle instructions.
#include <iostream>
#include <vector>

__inline__ __device__ int warpSum(int v)
{
    for (int offset = warpSize / 2; offset > 0; offset >>= 1)
        v += __shfl_down_sync(0xffffffffu, v, offset);
    return v;
}

__global__ void rowSums(const int *m, int *sums, int rows, int cols)
{
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    int lane = threadIdx.x % 32;
    if (row >= rows)
        return;
    int acc = 0;
    for (int c = lane; c < cols; c += 32)
        acc += m[row * cols + c];
    acc = warpSum(acc);
    if (lane == 0)
        sums[row] = acc;
}

int main()
{
    const int rows = 37;
    const int cols = 150;
    std::vector<int> m(rows * cols), sums(rows);
    for (size_t i = 0; i < m.size(); i++)
        m[i] = i % 13;

    int *d_m, *d_sums;
    cudaMalloc(&d_m, m.size() * sizeof(int));
    cudaMalloc(&d_sums, rows * sizeof(int));
    cudaMemcpy(d_m, &m[0], m.size() * sizeof(int), cudaMemcpyHostToDevice);
    rowSums<<<(rows + 3) / 4, 128>>>(d_m, d_sums, rows, cols);
    cudaMemcpy(&sums[0], d_sums, rows * sizeof(int), cudaMemcpyDeviceToHost);

    for (int r = 0; r < rows; r += 12)
        std::cout << "row " << r << ": " << sums[r] << '\n';
    cudaFree(d_m);
    cudaFree(d_sums);
    return 0;
}
