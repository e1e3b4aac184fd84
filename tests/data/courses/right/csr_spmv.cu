// Multiplies a sparse CSR matrix that has some empty rows by a dense vector.
#include <cstdio>
#include <vector>

__global__ void spmv(int rows, const int *rowPtr, const int *cols, const float *vals,
                     const float *x, float *y)
{
    int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r < rows) {
        float dot = 0.0f;
        for (int e = rowPtr[r]; e < rowPtr[r + 1]; e++)
            dot += vals[e] * x[cols[e]];
        y[r] = dot;
    }
}

template <typename T>
T *toDevice(const std::vector<T> &v)
{
    T *p = nullptr;
    cudaMalloc(&p, v.size() * sizeof(T));
    cudaMemcpy(p, v.data(), v.size() * sizeof(T), cudaMemcpyHostToDevice);
    return p;
}

int main()
{
    const int n = 500;
    std::vector<int> rowPtr(1, 0), cols;
    std::vector<float> vals;
    for (int r = 0; r < n; r++) {
        for (int k = 0; k < r % 4; k++) {
            cols.push_back((2 * r + 14 * k) % n);
            vals.push_back(k + 1.0f);
        }
        rowPtr.push_back((int)cols.size());
    }

    int *d_rowPtr = toDevice(rowPtr);
    int *d_cols = toDevice(cols);
    float *d_vals = toDevice(vals);
    float *d_x = toDevice(std::vector<float>(n, 0.5f));
    float *d_y;
    cudaMalloc(&d_y, n * sizeof(float));
    spmv<<<(n + 63) / 64, 64>>>(n, d_rowPtr, d_cols, d_vals, d_x, d_y);

    std::vector<float> y(n);
    cudaMemcpy(y.data(), d_y, n * sizeof(float), cudaMemcpyDeviceToHost);
    printf("%.1f %.1f %.1f %.1f\n", y[0], y[1], y[2], y[n - 1]);
    cudaFree(d_rowPtr);
    cudaFree(d_cols);
    cudaFree(d_vals);
    cudaFree(d_x);
    cudaFree(d_y);
    return 0;
}
