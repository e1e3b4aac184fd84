// Cubes batches of different lengths in a workspace that grows only when needed.
#include <cstdio>
#include <vector>

static double *g_work = nullptr;
static size_t g_capacity = 0;

__global__ void cube(double *v, size_t n)
{
    size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    if (i < n)
        v[i] = v[i] * v[i] * v[i];
}

static void reserve(size_t n)
{
    if (n <= g_capacity)
        return;
    cudaFree(g_work);
    g_capacity = 2 * n;
    cudaMalloc(&g_work, g_capacity * sizeof(double));
}

static void cubeOnDevice(std::vector<double> &v)
{
    if (v.empty())
        return;
    reserve(v.size());
    cudaMemcpy(g_work, v.data(), v.size() * sizeof(double), cudaMemcpyHostToDevice);
    cube<<<(v.size() + 127) / 128, 128>>>(g_work, v.size());
    cudaMemcpy(v.data(), g_work, v.size() * sizeof(double), cudaMemcpyDeviceToHost);
}

int main()
{
    for (int n : {100, 30, 0, 1000, 400}) {
        std::vector<double> batch(n);
        for (int i = 0; i < n; i++)
            batch[i] = i + 1;
        cubeOnDevice(batch);
        double sum = 0;
        for (double value : batch)
            sum += value;
        printf("sum of the first %d cubes: %.0f\n", n, sum);
    }
    cudaFree(g_work);
    g_work = nullptr;
    return 0;
}
