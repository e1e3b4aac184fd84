// Blends two signals with a fixed mixing factor.
#include <stdio.h>

#define cudaCheckErrors(msg)                                  \
    do {                                                      \
        cudaError_t err = cudaGetLastError();                 \
        if (err != cudaSuccess) {                             \
            printf("%s: %s\n", msg, cudaGetErrorString(err)); \
            return 1;                                         \
        }                                                     \
    } while (0)

const int DSIZE = 4096;
const int block_size = 256;

__global__ void blend(const float *A, const float *B, float *C, float mix, int ds)
{
    int idx = threadIdx.x + blockIdx.x * gridDim.x;
    if (idx < ds)
        C[idx] = mix * A[idx] + (1.0f - mix) * B[idx];
}

int main()
{
    float *h_A = new float[DSIZE];
    float *h_B = new float[DSIZE];
    float *h_C = new float[DSIZE];
    for (int i = 0; i < DSIZE; i++) {
        h_A[i] = i;
        h_B[i] = 8.0f;
    }
    float *d_A, *d_B, *d_C;
    cudaMalloc(&d_A, DSIZE * sizeof(float));
    cudaMalloc(&d_B, DSIZE * sizeof(float));
    cudaMalloc(&d_C, DSIZE * sizeof(float));
    cudaCheckErrors("allocation");
    cudaMemcpy(d_A, h_A, DSIZE * sizeof(float), cudaMemcpyHostToDevice);
    cudaMemcpy(d_B, h_B, DSIZE * sizeof(float), cudaMemcpyHostToDevice);
    blend<<<DSIZE / block_size, block_size>>>(d_A, d_B, d_C, 0.25f, DSIZE);
    cudaCheckErrors("launch");
    cudaMemcpy(h_C, d_C, DSIZE * sizeof(float), cudaMemcpyDeviceToHost);
    cudaCheckErrors("download");

    printf("C[0] = %.2f, C[last] = %.2f\n", h_C[0], h_C[DSIZE - 1]);
    cudaFree(d_A);
    cudaFree(d_B);
    cudaFree(d_C);
    delete[] h_A;
    delete[] h_B;
    delete[] h_C;
    return 0;
}
