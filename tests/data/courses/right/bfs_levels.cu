// Finds breadth-first levels in a small graph, one launch per level.
#include <cstdio>
#include <vector>

#define VERTICES 600
#define DEGREE 2

__global__ void expand(const int *edges, const int *frontier, int size, int *level,
                       int *next, int *nextSize, int depth)
{
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    if (t >= size)
        return;
    for (int e = 0; e < DEGREE; e++) {
        int w = edges[frontier[t] * DEGREE + e];
        if (atomicCAS(&level[w], -1, depth) == -1)
            next[atomicAdd(nextSize, 1)] = w;
    }
}

int main()
{
    std::vector<int> edges(VERTICES * DEGREE), level(VERTICES);
    for (int v = 0; v < VERTICES; v++) {
        edges[v * DEGREE] = (v + 1) % VERTICES;
        edges[v * DEGREE + 1] = (2 * v) % VERTICES;
    }
    const size_t bytes = VERTICES * sizeof(int);
    int *d_edges, *d_level, *d_queue[2], *d_size;
    cudaMalloc(&d_edges, DEGREE * bytes);
    cudaMalloc(&d_level, bytes);
    cudaMalloc(&d_queue[0], bytes);
    cudaMalloc(&d_queue[1], bytes);
    cudaMalloc(&d_size, sizeof(int));
    cudaMemcpy(d_edges, edges.data(), DEGREE * bytes, cudaMemcpyHostToDevice);
    cudaMemset(d_level, 0xff, bytes);
    cudaMemset(d_level, 0, sizeof(int));
    cudaMemset(d_queue[0], 0, sizeof(int));

    int size = 1;
    for (int depth = 1; size > 0 && depth < 64; depth++) {
        cudaMemset(d_size, 0, sizeof(int));
        expand<<<(size + 63) / 64, 64>>>(d_edges, d_queue[(depth + 1) % 2], size, d_level,
                                         d_queue[depth % 2], d_size, depth);
        cudaMemcpy(&size, d_size, sizeof(int), cudaMemcpyDeviceToHost);
    }
    cudaMemcpy(level.data(), d_level, bytes, cudaMemcpyDeviceToHost);

    for (int v = 0; v < VERTICES; v += 199)
        printf("vertex %d: level %d\n", v, level[v]);
    cudaFree(d_edges);
    cudaFree(d_level);
    cudaFree(d_queue[0]);
    cudaFree(d_queue[1]);
    cudaFree(d_size);
    return 0;
}
