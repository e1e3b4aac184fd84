// Packs a threshold test into a bitmap and sums the first eight values of each warp.
#include <cstdint>
#include <cstdio>
#include <vector>

__global__ void pack(const int *v, uint32_t *bits, int *heads, int n, int threshold)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int lane = threadIdx.x & 31;
    int value = i < n ? v[i] : 0;
    uint32_t word = __ballot_sync(0xffffffff, value > threshold);
    if (lane < 8) {
        for (int d = 4; d > 0; d /= 2)
            value += __shfl_xor_sync(0xff, value, d);
    }
    if (lane == 0 && i < n) {
        bits[i / 32] = word;
        heads[i / 32] = value;
    }
}

int main()
{
    const int n = 1100;
    const int words = (n + 31) / 32;
    std::vector<int> v(n), heads(words);
    std::vector<uint32_t> bits(words);
    for (int i = 0; i < n; i++)
        v[i] = (i * 29) % 100;

    int *d_v, *d_heads;
    uint32_t *d_bits;
    cudaMalloc(&d_v, n * sizeof(int));
    cudaMalloc(&d_heads, words * sizeof(int));
    cudaMalloc(&d_bits, words * 4);
    cudaMemcpy(d_v, v.data(), n * sizeof(int), cudaMemcpyHostToDevice);
    pack<<<(n + 127) / 128, 128>>>(d_v, d_bits, d_heads, n, 60);
    cudaMemcpy(bits.data(), d_bits, words * 4, cudaMemcpyDeviceToHost);
    cudaMemcpy(heads.data(), d_heads, words * sizeof(int), cudaMemcpyDeviceToHost);

    printf("first word %08x, head sum %d\n", bits[0], heads[0]);
    printf("last word %08x, head sum %d\n", bits[words - 1], heads[words - 1]);
    cudaFree(d_v);
    cudaFree(d_heads);
    cudaFree(d_bits);
    return 0;
}
