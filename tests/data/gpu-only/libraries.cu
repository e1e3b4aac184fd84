// nvcc-flags: -lcublas -lcurand -lcufft
#include <cstdio>
#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>

int main() {
  float *values, norm, first;
  cudaMalloc(&values, 64 * sizeof(float));
  curandGenerator_t generator;
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  curandGenerateUniform(generator, values, 64);
  cufftHandle plan;
  cufftPlan1d(&plan, 32, CUFFT_C2C, 1);
  cufftExecC2C(plan, (cufftComplex *)values, (cufftComplex *)values, CUFFT_FORWARD);
  cublasHandle_t blas;
  cublasCreate(&blas);
  cublasSnrm2(blas, 64, values, 1, &norm);
  cudaMemcpy(&first, values, sizeof first, cudaMemcpyDeviceToHost);
  printf("%.2f %.2f\n", norm, first);
  curandGenerateNormal(generator, values, 3, 0, 1);  // <- unread-error
}
