// Assigns each point on a line to the nearest of a few centres cached in shared memory.
#include <stdio.h>

const int n = 900;
const int k = 5;

__global__ void assign(const float *points, const float *centres, int *label, int n)
{
    __shared__ float cache[k];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x == 0) {
        for (int i = 0; i < k; i++)
            cache[i] = centres[i];
    }
    __syncthreads();
    if (i >= n)
        return;

    float p = points[i];
    int best = 0;
    for (int i = 1; i < k; i++) {
        if (fabsf(p - cache[i]) < fabsf(p - cache[best]))
            best = i;
    }
    label[i] = best;
}

int main()
{
    float points[n];
    float centres[k] = {5.0f, 20.0f, 42.0f, 60.0f, 85.0f};
    int label[n];
    for (int i = 0; i < n; i++)
        points[i] = (i * 11) % 90 + 0.25f;

    float *d_points, *d_centres;
    int *d_label;
    cudaMalloc(&d_points, sizeof(points));
    cudaMalloc(&d_centres, sizeof(centres));
    cudaMalloc(&d_label, sizeof(label));
    cudaMemcpy(d_points, points, sizeof(points), cudaMemcpyHostToDevice);
    cudaMemcpy(d_centres, centres, sizeof(centres), cudaMemcpyHostToDevice);
    assign<<<(n + 127) / 128, 128>>>(d_points, d_centres, d_label, n);
    cudaMemcpy(label, d_label, sizeof(label), cudaMemcpyDeviceToHost);

    int members[k] = {0};
    for (int i = 0; i < n; i++)
        members[label[i]]++;
    for (int c = 0; c < k; c++)
        printf("centre %d: %d points\n", c, members[c]);
    cudaFree(d_points);
    cudaFree(d_centres);
    cudaFree(d_label);
    return 0;
}
