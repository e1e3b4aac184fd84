// Moves the active particles of an array of structs while the host sums their masses.
#include <iomanip>
#include <iostream>
#include <vector>

struct Particle {
    float3 pos;
    float3 vel;
    float mass;
    int active;
};

__global__ void drift(Particle *p, int n, float dt)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n || !p[i].active)
        return;
    p[i].pos.x += p[i].vel.x * dt;
    p[i].pos.y += p[i].vel.y * dt;
    p[i].pos.z += p[i].vel.z * dt;
}

int main()
{
    const int n = 333;
    std::vector<Particle> particles(n);
    for (int i = 0; i < n; i++) {
        particles[i].pos = make_float3(i, 0.0f, 1.0f);
        particles[i].vel = make_float3(1.0f, i % 5, 0.0f);
        particles[i].mass = 1.0f + i % 2;
        particles[i].active = i % 3 != 0;
    }

    Particle *d_p;
    cudaMalloc(&d_p, n * sizeof(*d_p));
    cudaMemcpy(d_p, particles.data(), n * sizeof(*d_p), cudaMemcpyHostToDevice);
    for (int step = 0; step < 8; step++)
        drift<<<(n + 99) / 100, 100>>>(d_p, n, 0.25f);

    float mass = 0.0f;
    for (const Particle &p : particles)
        mass += p.mass;
    std::cout << std::fixed << std::setprecision(2) << "mass " << mass << "\n";

    cudaMemcpy(particles.data(), d_p, n * sizeof(*d_p), cudaMemcpyDeviceToHost);
    for (int i = 0; i < 3; i++)
        std::cout << particles[i].pos.x << ", " << particles[i].pos.y << "\n";
    cudaFree(d_p);
    return 0;
}
