// Counts primes below a limit using global device variables.
#include <stdio.h>

__device__ unsigned int primeCount;
__device__ int largestPrime = 0;

__host__ __device__ bool isPrime(int v)
{
    if (v < 2)
        return false;
    for (int d = 2; d * d <= v; d++)
        if (v % d == 0)
            return false;
    return true;
}

__global__ void countPrimes(int limit)
{
    int v = blockIdx.x * blockDim.x + threadIdx.x;
    if (v < limit && isPrime(v)) {
        atomicAdd(&primeCount, 1u);
        atomicMax(&largestPrime, v);
    }
}

int main()
{
    for (int limit = 100; limit <= 10000; limit *= 10) {
        unsigned int count = 0;
        int largest;
        cudaMemcpyToSymbol(primeCount, &count, sizeof(count));
        countPrimes<<<(limit + 255) / 256, 256>>>(limit);
        cudaMemcpyFromSymbol(&count, primeCount, sizeof(count));
        cudaMemcpyFromSymbol(&largest, largestPrime, sizeof(largest));
        printf("below %d: %u primes, largest %d\n", limit, count, largest);
    }
    return 0;
}
