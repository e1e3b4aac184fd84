// Converts an RGBA image to grey levels, ignoring the alpha channel.
#include <iostream>
#include <vector>

__global__ void toGrey(const uchar4 *const rgba, unsigned char *const grey, int numRows, int numCols)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    const int c = blockIdx.y * blockDim.y + threadIdx.y;
    if (r >= numRows || c >= numCols)
        return;
    const uchar4 px = rgba[r * numCols + c];
    grey[r * numCols + c] = (77 * px.x + 150 * px.y + 29 * px.z) >> 8;
}

void allocateImages(uchar4 **rgba, unsigned char *&grey, size_t pixels)
{
    cudaMalloc(rgba, pixels * sizeof(uchar4));
    cudaMalloc(&grey, pixels);
}

int main()
{
    const int numRows = 57;
    const int numCols = 121;
    const size_t pixels = numRows * numCols;
    std::vector<unsigned char> bytes(4 * pixels), grey(pixels);
    for (size_t i = 0; i < bytes.size(); i++)
        bytes[i] = (i % 4 == 3) ? 255 : (i * 5) % 256;

    uchar4 *d_rgba;
    unsigned char *d_grey;
    allocateImages(&d_rgba, d_grey, pixels);
    cudaMemcpy(d_rgba, bytes.data(), bytes.size(), cudaMemcpyHostToDevice);

    const dim3 blockSize(8, 16, 1);
    const dim3 gridSize(numRows / 8 + 1, numCols / 16 + 1, 1);
    toGrey<<<gridSize, blockSize>>>(d_rgba, d_grey, numRows, numCols);
    cudaMemcpy(grey.data(), d_grey, pixels, cudaMemcpyDeviceToHost);

    long total = 0;
    for (unsigned char g : grey)
        total += g;
    std::cout << "total brightness " << total << std::endl;
    cudaFree(d_rgba);
    cudaFree(d_grey);
    return 0;
}
