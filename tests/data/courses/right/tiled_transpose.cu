// Transposes a rectangular matrix through a padded shared-memory tile.
#include <cstdio>
#include <vector>

const int TILE = 32;
const int ROWS_PER_PASS = 8;

__global__ void transpose(float *out, const float *in, int width, int height)
{
    __shared__ float tile[TILE][TILE + 1];
    int x = blockIdx.x * TILE + threadIdx.x;
    int y = blockIdx.y * TILE + threadIdx.y;
    for (int j = 0; j < TILE; j += ROWS_PER_PASS)
        if (x < width && y + j < height)
            tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * width + x];
    __syncthreads();
    x = blockIdx.y * TILE + threadIdx.x;
    y = blockIdx.x * TILE + threadIdx.y;
    for (int j = 0; j < TILE; j += ROWS_PER_PASS)
        if (x < height && y + j < width)
            out[(y + j) * height + x] = tile[threadIdx.x][threadIdx.y + j];
}

int main()
{
    const int width = 100;
    const int height = 70;
    std::vector<float> a(width * height), t(width * height);
    for (int i = 0; i < width * height; i++)
        a[i] = i;
    size_t bytes = a.size() * sizeof(float);

    float *d_a, *d_t;
    cudaMalloc(&d_a, bytes);
    cudaMalloc(&d_t, bytes);
    cudaMemcpy(d_a, a.data(), bytes, cudaMemcpyDefault);
    dim3 grid((width + TILE - 1) / TILE, (height + TILE - 1) / TILE);
    transpose<<<grid, dim3(TILE, ROWS_PER_PASS)>>>(d_t, d_a, width, height);
    cudaMemcpy(t.data(), d_t, bytes, cudaMemcpyDefault);

    int matches = 0;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            matches += t[x * height + y] == a[y * width + x];
    printf("%d of %d elements match\n", matches, width * height);
    cudaFree(d_a);
    cudaFree(d_t);
    return 0;
}
