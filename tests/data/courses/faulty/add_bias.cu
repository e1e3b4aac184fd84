// Adds a bias to every column of a matrix of activations.
#include <iostream>
#include <vector>

__global__ void addBias(float *act, const float *bias, int cols)
{
    int row = blockIdx.x;
    int col = threadIdx.x;
    act[row * cols + col] += bias[col];
}

int main()
{
    const int rows = 40;
    const int cols = 64;
    std::vector<float> act(rows * cols, 1.0f);
    std::vector<float> bias(cols);
    for (int c = 0; c < cols; c++)
        bias[c] = 0.5f * c;

    float *d_act, *d_bias;
    cudaMalloc(&d_act, act.size() * sizeof(float));
    cudaMalloc(&d_bias, bias.size() * sizeof(float));
    cudaMemcpy(d_act, act.data(), act.size() * sizeof(float), cudaMemcpyHostToDevice);
    cudaMemcpy(d_bias, bias.data(), bias.size() * sizeof(float), cudaMemcpyHostToDevice);

    addBias<<<rows, cols>>>(d_act, bias.data(), cols);
    cudaMemcpy(act.data(), d_act, act.size() * sizeof(float), cudaMemcpyDeviceToHost);

    std::cout << act[1] << " " << act.back() << std::endl;
    cudaFree(d_act);
    cudaFree(d_bias);
    return 0;
}
