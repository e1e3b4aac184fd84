// Converts temperatures in chunks, with three streams that each reuse one device buffer.
#include <algorithm>
#include <cstdio>

const int kStreams = 3;
const int kChunk = 4096;

__global__ void toFahrenheit(float *t, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        t[i] = t[i] * 1.8f + 32.0f;
}

int main()
{
    const int n = 30000;
    float *h_t;
    cudaMallocHost(&h_t, n * sizeof(float));
    for (int i = 0; i < n; i++)
        h_t[i] = float(i % 101);

    cudaStream_t streams[kStreams];
    float *d_buf[kStreams];
    for (int s = 0; s < kStreams; s++) {
        cudaStreamCreate(&streams[s]);
        cudaMalloc(&d_buf[s], kChunk * sizeof(float));
    }

    for (int offset = 0; offset < n; offset += kChunk) {
        int s = (offset / kChunk) % kStreams;
        int count = std::min(kChunk, n - offset);
        size_t bytes = count * sizeof(float);
        cudaMemcpyAsync(d_buf[s], h_t + offset, bytes, cudaMemcpyHostToDevice, streams[s]);
        toFahrenheit<<<kChunk / 256, 256, 0, streams[s]>>>(d_buf[s], count);
        cudaMemcpyAsync(h_t + offset, d_buf[s], bytes, cudaMemcpyDeviceToHost, streams[s]);
    }
    for (int s = 0; s < kStreams; s++)
        cudaStreamSynchronize(streams[s]);

    printf("%.1f %.1f %.1f\n", h_t[0], h_t[100], h_t[n - 1]);
    for (int s = 0; s < kStreams; s++) {
        cudaFree(d_buf[s]);
        cudaStreamDestroy(streams[s]);
    }
    cudaFreeHost(h_t);
    return 0;
}
