// Mirrors each row of an image through shared memory.
#include <cstdio>
#include <vector>

constexpr int WIDTH = 512;
constexpr int HEIGHT = 64;

__global__ void mirror(int *img)
{
    __shared__ int line[WIDTH];
    int x = threadIdx.x;
    int *row = img + blockIdx.x * WIDTH;
    line[x] = row[x];
    row[x] = line[WIDTH - 1 - x];
}

int main()
{
    std::vector<int> img(WIDTH * HEIGHT);
    for (size_t i = 0; i < img.size(); i++)
        img[i] = (int)i;
    size_t bytes = img.size() * sizeof(int);

    int *d_img;
    cudaMalloc(&d_img, bytes);
    cudaMemcpy(d_img, img.data(), bytes, cudaMemcpyHostToDevice);
    mirror<<<HEIGHT, WIDTH>>>(d_img);
    cudaMemcpy(img.data(), d_img, bytes, cudaMemcpyDeviceToHost);

    long long total = 0;
    for (int v : img)
        total += v;
    printf("row 0 starts with %d, total %lld\n", img[0], total);
    cudaFree(d_img);
    return 0;
}
