#include <cstdio>
#include <thrust/device_vector.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

int main() {
  thrust::device_vector<unsigned> keys(1 << 20);
  thrust::sequence(keys.begin(), keys.end(), 0u, 2654435761u);
  thrust::sort(keys.begin(), keys.end());
  printf("%u\n", (unsigned)keys[1000]);
}
