// Produces the photographic negative of a grey image.
#include <stdio.h>
#include <stdlib.h>

__global__ void invert(unsigned char *img, int w, int h)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < w && y < h)
        img[y * w + x] = 255 - img[y * w + x];
}

int main(void)
{
    int w = 80;
    int h = 60;
    unsigned char *img = (unsigned char *)malloc(w * h);
    for (int i = 0; i < w * h; i++)
        img[i] = i % 200;

    unsigned char *d_img;
    cudaMalloc((void **)&d_img, w * h);
    cudaMemcpy(d_img, img, w * h, cudaMemcpyHostToDevice);
    cudaMemcpy(img, d_img, w * h, cudaMemcpyDeviceToHost);

    dim3 block(16, 16);
    dim3 grid((w + 15) / 16, (h + 15) / 16);
    invert<<<grid, block>>>(d_img, w, h);
    cudaDeviceSynchronize();

    printf("pixels: %d %d %d\n", img[0], img[100], img[w * h - 1]);
    cudaFree(d_img);
    free(img);
    return 0;
}
