// Builds a multiplication table and prints part of its diagonal.
#include <cstdio>
#include <vector>

__global__ void products(int *table, int side)
{
    int c = blockIdx.x * blockDim.x + threadIdx.x;
    int r = blockIdx.y * blockDim.y + threadIdx.y;
    if (r < side && c < side)
        table[r * side + c] = (r + 1) * (c + 1);
}

int main()
{
    unsigned short side = 150;
    unsigned short bytes = side * side * sizeof(int);
    std::vector<int> table(side * side);

    int *d_table;
    cudaMalloc(&d_table, bytes);

    dim3 block(16, 16);
    dim3 grid((side + 15) / 16, (side + 15) / 16);
    products<<<grid, block>>>(d_table, side);
    cudaMemcpy(table.data(), d_table, bytes, cudaMemcpyDeviceToHost);

    for (int i = 9; i < side; i += 70)
        printf("%d squared is %d\n", i + 1, table[i * side + i]);
    cudaFree(d_table);
    return 0;
}
