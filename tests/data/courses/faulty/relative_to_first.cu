// Expresses each sample relative to the matching sample in the first period of its segment.
#include <stdio.h>

#define SEGMENTS 8
#define LENGTH 256

__global__ void rebase(const int *in, int *out)
{
    __shared__ int baseline[32];
    int i = blockIdx.x * LENGTH + threadIdx.x;
    if (threadIdx.x < 32) {
        baseline[threadIdx.x] = in[i];
        __syncthreads();
    }
    out[i] = in[i] - baseline[threadIdx.x % 32];
}

int main(void)
{
    static int in[SEGMENTS * LENGTH];
    static int out[SEGMENTS * LENGTH];
    for (int i = 0; i < SEGMENTS * LENGTH; i++)
        in[i] = 1000 + 3 * i;

    int *d_in, *d_out;
    cudaMalloc((void **)&d_in, sizeof(in));
    cudaMalloc((void **)&d_out, sizeof(out));
    cudaMemcpy(d_in, in, sizeof(in), cudaMemcpyHostToDevice);
    rebase<<<SEGMENTS, LENGTH>>>(d_in, d_out);
    cudaMemcpy(out, d_out, sizeof(out), cudaMemcpyDeviceToHost);

    for (int s = 0; s < 3; s++)
        printf("segment %d ends at %d\n", s, out[s * LENGTH + LENGTH - 1]);
    cudaFree(d_in);
    cudaFree(d_out);
    return 0;
}
