// Finds the smallest value in each block of an array.
#include <iostream>
#include <vector>

__global__ void blockMin(const float *in, float *out)
{
    extern __shared__ float sdata[];
    unsigned tid = threadIdx.x;
    sdata[tid] = in[blockIdx.x * blockDim.x + tid];
    __syncthreads();
    for (unsigned s = blockDim.x / 2; s > 0; s >>= 1) {
        if (tid < s)
            sdata[tid] = fminf(sdata[tid], sdata[tid + s]);
        __syncthreads();
    }
    if (tid == 0)
        out[blockIdx.x] = sdata[0];
}

int main()
{
    const int threads = 512;
    const int blocks = 4;
    std::vector<float> in(threads * blocks), out(blocks);
    for (size_t i = 0; i < in.size(); i++)
        in[i] = 5.0f + (i * 61) % 4001;

    float *d_in, *d_out;
    cudaMalloc(&d_in, in.size() * sizeof(float));
    cudaMalloc(&d_out, blocks * sizeof(float));
    cudaMemcpy(d_in, in.data(), in.size() * sizeof(float), cudaMemcpyHostToDevice);
    blockMin<<<blocks, threads>>>(d_in, d_out);
    cudaMemcpy(out.data(), d_out, blocks * sizeof(float), cudaMemcpyDeviceToHost);

    for (float v : out)
        std::cout << v << "\n";
    cudaFree(d_in);
    cudaFree(d_out);
    return 0;
}
