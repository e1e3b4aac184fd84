// Counts the vowels in a sentence.
#include <stdio.h>
#include <string.h>

__global__ void countVowels(const char *s, int len, int *count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < len) {
        char c = s[i];
        if (c == 'a' || c == 'e' || c == 'i' || c == 'o' || c == 'u')
            atomicAdd(count, 1);
    }
}

int main(void)
{
    const char text[] = "many small threads make light work of a long sentence";
    int len = strlen(text);
    char *d_text;
    int *d_count;
    cudaMalloc((void **)&d_text, len);
    cudaMalloc((void **)&d_count, sizeof(int));
    cudaMemcpy(d_text, text, len, cudaMemcpyHostToDevice);
    cudaMemset(d_count, 0, sizeof(int));

    countVowels<<<(len + 31) / 32, 32>>>(d_text, len, d_count);
    cudaDeviceSynchronize();

    printf("%d vowels in %d characters\n", *d_count, len);
    cudaFree(d_text);
    cudaFree(d_count);
    return 0;
}
