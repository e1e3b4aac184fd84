// Encodes a sentence with ROT13 and decodes it again.
#include <stdio.h>
#include <string.h>

__global__ void rot13(char *text, int len)
{
    int i = threadIdx.x;
    if (i >= len)
        return;
    char c = text[i];
    if (c >= 'a' && c <= 'z')
        text[i] = 'a' + (c - 'a' + 13) % 26;
    else if (c >= 'A' && c <= 'Z')
        text[i] = 'A' + (c - 'A' + 13) % 26;
}

int main(void)
{
    const char *message = "Parallel programs have 32 threads in every warp.";
    int len = (int)strlen(message);
    char result[128] = {0};

    char *d_text;
    cudaMalloc((void **)&d_text, len);
    cudaMemcpy(d_text, message, len, cudaMemcpyHostToDevice);

    for (int pass = 0; pass < 2; pass++) {
        rot13<<<1, 64>>>(d_text, len);
        cudaMemcpy(result, d_text, len, cudaMemcpyDeviceToHost);
        printf("%s\n", result);
    }
    printf("round trip %s\n", strcmp(result, message) == 0 ? "ok" : "differs");
    cudaFree(d_text);
    return 0;
}
