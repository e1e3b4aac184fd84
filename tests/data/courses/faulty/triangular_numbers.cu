// Tabulates the first triangular numbers.
#include <iostream>

const int COUNT = 256;

__global__ void triangular(int *t)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    t[i] = (i + 1) * (i + 2) / 2;
}

void tabulate(int *table)
{
    int *d_table;
    cudaMalloc(&d_table, COUNT * sizeof(int));
    triangular<<<COUNT / 64, 64>>>(d_table);
    cudaMemcpy(table, d_table, sizeof(table), cudaMemcpyDeviceToHost);
    cudaFree(d_table);
}

int main()
{
    int table[COUNT] = {};
    tabulate(table);

    for (int i = 0; i < 5; i++) {
        std::cout << "T(" << i + 1 << ") = " << table[i] << std::endl;
    }
    std::cout << "T(" << COUNT << ") = " << table[COUNT - 1] << std::endl;
    return 0;
}
