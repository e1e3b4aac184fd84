// Advances a glider on a wrapping board kept in two halves of one allocation.
#include <cstdio>

#define SIDE 24
#define CELLS (SIDE * SIDE)

typedef unsigned char cell_t;

__global__ void generation(const cell_t *now, cell_t *next)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int alive = now[y * SIDE + x];
    int around = -alive;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            around += now[((y + dy + SIDE) % SIDE) * SIDE + (x + dx + SIDE) % SIDE];
    next[y * SIDE + x] = around == 3 || (alive && around == 2);
}

int main()
{
    cell_t board[SIDE][SIDE] = {};
    board[0][1] = 1;
    board[1][2] = 1;
    board[2][0] = 1;
    board[2][1] = 1;
    board[2][2] = 1;

    cell_t *d_boards;
    cudaMalloc(&d_boards, 2 * CELLS);
    cudaMemcpy(d_boards, board, CELLS, cudaMemcpyHostToDevice);

    int side = 0;
    for (int g = 0; g < 13; g++) {
        generation<<<dim3(3, 3), dim3(8, 8)>>>(d_boards + side * CELLS, d_boards + (1 - side) * CELLS);
        side = 1 - side;
    }
    cudaMemcpy(board, d_boards + side * CELLS, CELLS, cudaMemcpyDeviceToHost);

    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            if (board[y][x])
                printf("alive at (%d, %d)\n", x, y);
    cudaFree(d_boards);
    return 0;
}
