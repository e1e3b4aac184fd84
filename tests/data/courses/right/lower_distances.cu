// Fills the strictly lower triangle of a table of distances between points.
#include <cstdio>
#include <vector>

#define IDX(r, c, ld) ((r) * (ld) + (c))

struct Point {
    float x, y;
};

__global__ void distances(const Point *p, float *table, int n)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < n && col < row)
        table[IDX(row, col, n)] = fabsf(p[row].x - p[col].x) + fabsf(p[row].y - p[col].y);
}

int main()
{
    const int n = 90;
    std::vector<Point> points(n);
    for (int i = 0; i < n; i++)
        points[i] = {float(i % 9), float(i / 9)};
    std::vector<float> table(n * n);

    Point *d_points;
    float *d_table;
    cudaMalloc(&d_points, n * sizeof(Point));
    cudaMalloc(&d_table, n * n * sizeof(float));
    cudaMemcpy(d_points, points.data(), n * sizeof(Point), cudaMemcpyHostToDevice);
    cudaMemset(d_table, 0, n * n * sizeof(float));

    dim3 block(16, 16);
    dim3 grid((n + 15) / 16, (n + 15) / 16);
    distances<<<grid, block>>>(d_points, d_table, n);
    cudaMemcpy(table.data(), d_table, n * n * sizeof(float), cudaMemcpyDeviceToHost);

    double total = 0;
    for (int r = 1; r < n; r++)
        for (int c = 0; c < r; c++)
            total += table[IDX(r, c, n)];
    printf("sum over pairs: %.1f\n", total);
    cudaFree(d_points);
    cudaFree(d_table);
    return 0;
}
