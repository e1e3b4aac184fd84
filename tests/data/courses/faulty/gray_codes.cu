// Generates a table of reflected binary codes.
#include <iostream>
#include <vector>

using std::cout;

__global__ void encode(unsigned *codes, unsigned n)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        codes[i] = i ^ (i >> 1);
}

int main()
{
    const unsigned n = 1u << 18;
    std::vector<unsigned> codes(n);

    unsigned *d_codes;
    cudaMalloc(&d_codes, n * sizeof(unsigned));

    const unsigned threads = 128;
    const unsigned blocks = (n + threads - 1) / threads;
    encode<<<threads, blocks>>>(d_codes, n);
    cudaMemcpy(codes.data(), d_codes, n * sizeof(unsigned), cudaMemcpyDeviceToHost);

    for (unsigned i = 4; i < 8; i++)
        cout << i << " -> " << codes[i] << "\n";
    cudaFree(d_codes);
    return 0;
}
