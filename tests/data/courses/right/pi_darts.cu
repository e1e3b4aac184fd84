// Estimates pi from seeded random darts, counting each block's hits at a barrier.
#include <stdio.h>

#define BLOCKS 12
#define THREADS 160
#define ROUNDS 20

__device__ float nextUniform(unsigned *state)
{
    *state = *state * 1664525u + 1013904223u;
    return (*state >> 8) / 16777216.0f;
}

__global__ void seedStates(unsigned *states, unsigned seed)
{
    unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
    states[id] = (seed + id) * 2654435761u;
}

__global__ void throwDarts(unsigned *states, int *hits)
{
    unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned state = states[id];
    int inside = 0;
    for (int r = 0; r < ROUNDS; r++) {
        float x = nextUniform(&state);
        float y = nextUniform(&state);
        inside += __syncthreads_count(x * x + y * y <= 1.0f);
    }
    states[id] = state;
    if (threadIdx.x == blockDim.x - 1)
        hits[blockIdx.x] += inside;
}

int main(void)
{
    unsigned *d_states;
    int *d_hits;
    int hits[BLOCKS] = {0};
    cudaMalloc((void **)&d_states, BLOCKS * THREADS * sizeof(unsigned));
    cudaMalloc((void **)&d_hits, sizeof(hits));
    cudaMemcpy(d_hits, hits, sizeof(hits), cudaMemcpyHostToDevice);
    seedStates<<<BLOCKS, THREADS>>>(d_states, 42u);

    for (int batch = 1; batch <= 3; batch++) {
        throwDarts<<<BLOCKS, THREADS>>>(d_states, d_hits);
        cudaMemcpy(hits, d_hits, sizeof(hits), cudaMemcpyDeviceToHost);
        long total = 0;
        for (int b = 0; b < BLOCKS; b++)
            total += hits[b];
        printf("batch %d: %.3f\n", batch, 4.0 * total / (batch * BLOCKS * THREADS * ROUNDS));
    }
    cudaFree(d_states);
    cudaFree(d_hits);
    return 0;
}
