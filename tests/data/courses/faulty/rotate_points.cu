// Rotates points in the plane by a matrix kept in constant memory.
#include <cstdio>
#include <vector>

__constant__ float c_rot[4];

__global__ void rotatePoints(float2 *p, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        float2 q = p[i];
        p[i].x = c_rot[0] * q.x + c_rot[1] * q.y;
        p[i].y = c_rot[2] * q.x + c_rot[3] * q.y;
    }
}

int main()
{
    const int n = 250;
    const float rot[4] = {0.6f, -0.8f, 0.8f, 0.6f};
    std::vector<float2> points(n);
    for (int i = 0; i < n; i++)
        points[i] = make_float2(i + 1.0f, 2.0f);

    float2 *d_points;
    cudaMalloc(&d_points, n * sizeof(float2));
    cudaMemcpy(d_points, points.data(), n * sizeof(float2), cudaMemcpyHostToDevice);
    cudaMemcpy(c_rot, rot, sizeof(rot), cudaMemcpyHostToDevice);
    rotatePoints<<<(n + 63) / 64, 64>>>(d_points, n);
    cudaMemcpy(points.data(), d_points, n * sizeof(float2), cudaMemcpyDeviceToHost);

    for (int i = 0; i < 3; i++)
        printf("(%.2f, %.2f)\n", points[i].x, points[i].y);
    cudaFree(d_points);
    return 0;
}
