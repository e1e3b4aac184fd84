// Blurs an image held in pitched memory with a 3x3 box and clamped edges.
#include <stdio.h>

#define W 75
#define H 43
#define ROW(base, pitch, y) ((float *)((char *)(base) + (y) * (pitch)))

__global__ void blur(float *src, size_t srcPitch, float *dst, size_t dstPitch)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= W || y >= H)
        return;
    float sum = 0.0f;
    for (int dy = -1; dy <= 1; dy++) {
        const float *row = ROW(src, srcPitch, min(max(y + dy, 0), H - 1));
        for (int dx = -1; dx <= 1; dx++)
            sum += row[min(max(x + dx, 0), W - 1)];
    }
    ROW(dst, dstPitch, y)[x] = sum / 9.0f;
}

static float image[H][W];

int main()
{
    for (int y = 0; y < H; y++)
        for (int x = 0; x < W; x++)
            image[y][x] = (float)((x * y + x) % 32);

    float *d_src, *d_dst;
    size_t srcPitch, dstPitch;
    size_t rowBytes = W * sizeof(float);
    cudaMallocPitch((void **)&d_src, &srcPitch, rowBytes, H);
    cudaMallocPitch((void **)&d_dst, &dstPitch, rowBytes, H);
    cudaMemcpy2D(d_src, srcPitch, image, rowBytes, rowBytes, H, cudaMemcpyHostToDevice);

    dim3 block(32, 8);
    dim3 grid((W + block.x - 1) / block.x, (H + block.y - 1) / block.y);
    blur<<<grid, block>>>(d_src, srcPitch, d_dst, dstPitch);
    cudaMemcpy2D(image, rowBytes, d_dst, dstPitch, rowBytes, H, cudaMemcpyDeviceToHost);

    printf("%.3f %.3f %.3f\n", image[0][0], image[20][30], image[H - 1][W - 1]);
    cudaFree(d_src);
    cudaFree(d_dst);
    return 0;
}
