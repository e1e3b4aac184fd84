// Adds the 32 scores of each team with warp shuffles.
#include <iostream>
#include <vector>

#define FULL_MASK 0xffffffff

__global__ void teamTotals(const int *scores, int *totals)
{
    int v = scores[blockIdx.x * 32 + threadIdx.x];
    for (int offset = 16; offset > 0; offset /= 2) {
        unsigned mask = __ballot_sync(FULL_MASK, threadIdx.x < offset);
        if (threadIdx.x < offset)
            v += __shfl_down_sync(mask, v, offset);
    }
    if (threadIdx.x == 0)
        totals[blockIdx.x] = v;
}

int main()
{
    const int teams = 4;
    std::vector<int> scores(teams * 32), totals(teams);
    for (size_t i = 0; i < scores.size(); i++)
        scores[i] = 1 + i % 11;

    int *d_scores, *d_totals;
    cudaMalloc(&d_scores, scores.size() * sizeof(int));
    cudaMalloc(&d_totals, teams * sizeof(int));
    cudaMemcpy(d_scores, scores.data(), scores.size() * sizeof(int), cudaMemcpyHostToDevice);
    teamTotals<<<teams, 32>>>(d_scores, d_totals);
    cudaMemcpy(totals.data(), d_totals, teams * sizeof(int), cudaMemcpyDeviceToHost);

    for (int t = 0; t < teams; t++)
        std::cout << "team " << t << ": " << totals[t] << "\n";
    cudaFree(d_scores);
    cudaFree(d_totals);
    return 0;
}
