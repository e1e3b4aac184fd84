// Computes all-pairs shortest paths in place, with one launch per intermediate vertex.
#include <stdio.h>
#include <stdlib.h>

#define V 30
#define FAR 1000000

__global__ void relaxThrough(int *dist, int k)
{
    int j = blockIdx.x * blockDim.x + threadIdx.x;
    int i = blockIdx.y;
    if (j >= V || i == k || j == k)
        return;
    int via = dist[i * V + k] + dist[k * V + j];
    if (via < dist[i * V + j])
        dist[i * V + j] = via;
}

int main(void)
{
    size_t size = sizeof(int) * V * V;
    int *dist = (int *)malloc(size);
    for (int i = 0; i < V; i++) {
        for (int j = 0; j < V; j++)
            dist[i * V + j] = (i == j) ? 0 : FAR;
        dist[i * V + (i + 1) % V] = 2;
        dist[i * V + (i + 7) % V] = 9;
    }

    int *d_dist;
    cudaMalloc((void **)&d_dist, size);
    cudaMemcpy(d_dist, dist, size, cudaMemcpyHostToDevice);
    for (int k = 0; k < V; k++)
        relaxThrough<<<dim3((V + 15) / 16, V), 16>>>(d_dist, k);
    cudaMemcpy(dist, d_dist, size, cudaMemcpyDeviceToHost);

    for (int j = 5; j < V; j += 8)
        printf("0 -> %d: %d\n", j, dist[j]);
    cudaFree(d_dist);
    free(dist);
    return 0;
}
