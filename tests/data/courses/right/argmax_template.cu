// Finds the largest value and its position with two arrays in dynamic shared memory.
#include <iostream>
#include <vector>

template <class T>
__global__ void argMax(const T *in, int n, int *where)
{
    extern __shared__ __align__(8) unsigned char raw[];
    T *best = reinterpret_cast<T *>(raw);
    int *pos = reinterpret_cast<int *>(best + blockDim.x);
    unsigned t = threadIdx.x;
    best[t] = in[0];
    pos[t] = 0;
    for (int i = t; i < n; i += blockDim.x) {
        if (in[i] > best[t]) {
            best[t] = in[i];
            pos[t] = i;
        }
    }
    __syncthreads();
    for (unsigned s = blockDim.x / 2; s > 0; s >>= 1) {
        if (t < s && best[t + s] > best[t]) {
            best[t] = best[t + s];
            pos[t] = pos[t + s];
        }
        __syncthreads();
    }
    if (t == 0)
        *where = pos[0];
}

template <class T>
void report(const char *label, int n)
{
    std::vector<T> v(n);
    for (int i = 0; i < n; i++)
        v[i] = T((i * 73) % 2003);
    T *d_v;
    int *d_where;
    cudaMalloc(&d_v, n * sizeof(T));
    cudaMalloc(&d_where, sizeof(int));
    cudaMemcpy(d_v, v.data(), n * sizeof(T), cudaMemcpyHostToDevice);
    const int threads = 128;
    argMax<T><<<1, threads, threads * (sizeof(T) + sizeof(int))>>>(d_v, n, d_where);
    int where;
    cudaMemcpy(&where, d_where, sizeof where, cudaMemcpyDeviceToHost);
    std::cout << label << ": " << v[where] << " at " << where << "\n";
    cudaFree(d_v);
    cudaFree(d_where);
}

int main()
{
    report<int>("int", 2000);
    report<double>("double", 75);
    return 0;
}
