// Computes the cost of each order line from prices and quantities.
#include <iostream>
#include <vector>

__global__ void lineCost(const int *price, const int *qty, int *cost, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        cost[i] = price[i] * qty[i];
}

int main()
{
    const int n = 800;
    const size_t bytes = n * sizeof(int);
    std::vector<int> price(n), qty(n), cost(n);
    int *d_price, *d_qty, *d_cost;
    cudaMalloc(&d_price, bytes);
    cudaMalloc(&d_qty, bytes);
    cudaMalloc(&d_cost, bytes);

    for (int i = 0; i < n; i++)
        price[i] = 99 + i % 40;
    cudaMemcpy(d_price, price.data(), bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(d_qty, qty.data(), bytes, cudaMemcpyHostToDevice);
    for (int i = 0; i < n; i++)
        qty[i] = 1 + i % 6;

    lineCost<<<(n + 255) / 256, 256>>>(d_price, d_qty, d_cost, n);
    cudaMemcpy(cost.data(), d_cost, bytes, cudaMemcpyDeviceToHost);

    for (int i = 0; i < 3; i++)
        std::cout << qty[i] << " x " << price[i] << " = " << cost[i] << "\n";
    cudaFree(d_price);
    cudaFree(d_qty);
    cudaFree(d_cost);
    return 0;
}
