// Maps two frames of colour indices through a palette.
#include <stdio.h>

#define PIXELS 1024
#define COLOURS 16

__global__ void lookUp(int *frame, const int *palette)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    frame[i] = palette[frame[i]];
}

int main(void)
{
    int palette[COLOURS];
    int frame[PIXELS];
    for (int c = 0; c < COLOURS; c++)
        palette[c] = 17 * c;

    int *d_frame, *d_palette;
    cudaMalloc((void **)&d_frame, sizeof(frame));
    cudaMalloc((void **)&d_palette, sizeof(palette));
    cudaMemcpy(d_palette, palette, sizeof(palette), cudaMemcpyHostToDevice);

    for (int f = 0; f < 2; f++) {
        for (int i = 0; i < PIXELS; i++)
            frame[i] = (i + f) % COLOURS;
        cudaMemcpy(d_frame, frame, sizeof(frame), cudaMemcpyHostToDevice);
        lookUp<<<PIXELS / 256, 256>>>(d_frame, d_palette);
        cudaMemcpy(frame, d_frame, sizeof(frame), cudaMemcpyDeviceToHost);
        printf("frame %d: %d %d\n", f, frame[3], frame[PIXELS - 2]);
        if (f == 0)
            cudaFree(d_palette);
    }
    cudaFree(d_frame);
    return 0;
}
