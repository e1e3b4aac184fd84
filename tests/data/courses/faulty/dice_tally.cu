// Tallies how often each face appears in a sequence of dice rolls.
#include <stdio.h>
#include <stdlib.h>

__global__ void tally(const int *rolls, int *faces, int n)
{
    int stride = blockDim.x * gridDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
        faces[rolls[i] - 1]++;
}

int main(void)
{
    const int n = 12000;
    int *rolls = (int *)malloc(n * sizeof(int));
    srand(7);
    for (int i = 0; i < n; i++)
        rolls[i] = rand() % 6 + 1;

    int *d_rolls, *d_faces;
    cudaMalloc((void **)&d_rolls, n * sizeof(int));
    cudaMalloc((void **)&d_faces, 6 * sizeof(int));
    cudaMemcpy(d_rolls, rolls, n * sizeof(int), cudaMemcpyHostToDevice);
    cudaMemset(d_faces, 0, 6 * sizeof(int));
    tally<<<16, 128>>>(d_rolls, d_faces, n);

    int faces[6];
    cudaMemcpy(faces, d_faces, sizeof(faces), cudaMemcpyDeviceToHost);
    for (int f = 0; f < 6; f++)
        printf("face %d: %d\n", f + 1, faces[f]);
    cudaFree(d_rolls);
    cudaFree(d_faces);
    free(rolls);
    return 0;
}
