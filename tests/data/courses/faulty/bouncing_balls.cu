// Advances falling balls that bounce off the floor.
#include <cstdio>
#include <vector>

struct Ball {
    float height;
    float speed;
};

__global__ void advance(Ball *balls, int n, float dt)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    Ball b = balls[i];
    b.speed -= 9.81f * dt;
    b.height += b.speed * dt;
    if (b.height < 0.0f)
        b.speed = fabsf(b.speed);
}

int main()
{
    const int n = 200;
    std::vector<Ball> balls(n);
    for (int i = 0; i < n; i++)
        balls[i] = {10.0f + i, 0.0f};

    Ball *d_balls;
    cudaMalloc(&d_balls, n * sizeof(Ball));
    cudaMemcpy(d_balls, balls.data(), n * sizeof(Ball), cudaMemcpyHostToDevice);
    for (int s = 0; s < 10; s++)
        advance<<<(n + 63) / 64, 64>>>(d_balls, n, 0.1f);
    cudaMemcpy(balls.data(), d_balls, n * sizeof(Ball), cudaMemcpyDeviceToHost);

    printf("height %.3f, speed %.3f\n", balls[0].height, balls[0].speed);
    cudaFree(d_balls);
    return 0;
}
