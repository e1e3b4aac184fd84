// Combines coursework and exam marks into a final grade.
#include <cstdio>
#include <vector>

__global__ void combine(const float *work, const float *exam, float *grade, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        grade[i] = 0.4f * work[i] + 0.6f * exam[i];
}

int main()
{
    const int n = 450;
    const size_t bytes = n * sizeof(float);
    std::vector<float> work(n), exam(n), grade(n);
    for (int i = 0; i < n; i++) {
        work[i] = 50 + i % 50;
        exam[i] = 40 + i % 60;
    }

    float *d_work, *d_exam, *d_grade;
    cudaMalloc(&d_work, bytes);
    cudaMalloc(&d_exam, bytes);
    cudaMalloc(&d_grade, bytes);
    cudaMemcpy(d_work, work.data(), bytes, cudaMemcpyHostToDevice);

    combine<<<(n + 127) / 128, 128>>>(d_work, d_exam, d_grade, n);
    cudaMemcpy(grade.data(), d_grade, bytes, cudaMemcpyDeviceToHost);

    for (int i = 0; i < 3; i++)
        printf("%.0f and %.0f give %.1f\n", work[i], exam[i], grade[i]);
    cudaFree(d_work);
    cudaFree(d_exam);
    cudaFree(d_grade);
    return 0;
}
