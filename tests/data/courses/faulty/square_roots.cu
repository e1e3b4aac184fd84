// Takes the square root of each element of an array.
#include <stdio.h>

#define ARRAY_SIZE 96

__global__ void root(float *d_out, float *d_in)
{
    int idx = threadIdx.x;
    d_out[idx] = sqrtf(d_in[idx]);
}

int main(int argc, char **argv)
{
    const int ARRAY_BYTES = ARRAY_SIZE * sizeof(float);
    float h_in[ARRAY_SIZE];
    float h_out[ARRAY_SIZE] = {0};
    for (int i = 0; i < ARRAY_SIZE; i++)
        h_in[i] = float(i + 1);

    float *d_in;
    float *d_out;
    cudaMalloc((void **)&d_in, ARRAY_BYTES);
    cudaMalloc((void **)&d_out, ARRAY_BYTES);
    cudaMemcpy(d_in, h_in, ARRAY_BYTES, cudaMemcpyHostToDevice);
    root<<<1, ARRAY_SIZE>>>(d_out, d_in);
    cudaMemcpy(d_out, h_out, ARRAY_BYTES, cudaMemcpyDeviceToHost);

    for (int i = 0; i < ARRAY_SIZE; i += 24)
        printf("sqrt(%.0f) = %.3f\n", h_in[i], h_out[i]);
    cudaFree(d_in);
    cudaFree(d_out);
    return 0;
}
