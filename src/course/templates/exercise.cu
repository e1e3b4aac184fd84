#include "exercise.h"

__global__ void twice(int *values, int n) {
BODY
}
