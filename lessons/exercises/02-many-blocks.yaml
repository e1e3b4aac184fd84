# yaml-language-server: $schema=../exercise.schema.json
format: 1
number: 2
name: many-blocks
chapter: First steps
title: Add two arrays with many blocks
topics: [block, grid, global index, guard]
idea: |
  A block has at most 1,024 threads, so a longer array needs a grid of many blocks. The blocks of a
  grid are all the same size, and the device may run them in any order.

  `threadIdx.x` starts again from 0 in every block, so it no longer tells all the threads apart. Two
  more built-in variables help. `blockIdx.x` is the number of this thread's block, counted from 0.
  `blockDim.x` is how many threads each block has.

  A thread's **global index** is its number in the whole grid. Count the threads in all the blocks
  before its own, and add its number within its block:

  ```cuda
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  ```

  Here are 3 blocks of 4 threads, on an array of 10 elements:

  ```text
  blockIdx.x          0             1             2
                ┌────────────┐┌────────────┐┌────────────┐
  threadIdx.x   │ 0  1  2  3 ││ 0  1  2  3 ││ 0  1  2  3 │
                └────────────┘└────────────┘└────────────┘
  global index    0  1  2  3    4  5  6  7    8  9 10 11
  element         ■  ■  ■  ■    ■  ■  ■  ■    ■  ■  spare
  ```

  You can launch only whole blocks, so round their number up. C's division rounds down: `10 / 4` is 2,
  which would leave two elements without a thread. For `n` elements and blocks of `threads` threads,
  `(n + threads - 1) / threads` rounds up. A common choice for `threads` is 256.

  Rounding up leaves spare threads in the last block, such as 10 and 11 in the picture. They have no
  element, and would read and write past the end of the array. A **guard** is the test that keeps them
  out: `if (i < n)`.
task: >-
  Fill in the kernel `add`, so that each thread works out one element of `sum`, where
  `sum[i] = a[i] + b[i]`. Then launch it in `launch_add`, with enough blocks of 256 threads for all `n`
  elements. `n` can be far more than 1,024, and need not be a multiple of 256.
hints:
  - >-
    Try `n` = 1,000 on paper. How many blocks of 256 threads does it need, and which threads of the last
    block have no element?
  - >-
    The kernel has two steps. Work out the global index `i`, and then do the addition inside a guard.
    The launch needs `n / 256` blocks, rounded up.
  - >-
    In the kernel, write `int i = blockIdx.x * blockDim.x + threadIdx.x;` and
    `if (i < n) sum[i] = a[i] + b[i];`. The launch is
    `add<<<(n + 255) / 256, 256>>>(d_a, d_b, d_sum, n);`.
takeaway: >-
  Round the number of blocks up, give each thread its global index, and guard against the spare
  threads. Most kernels that you meet will begin this way.
settings:
  - {name: n, about: Elements in each array, min: 1, max: 10000000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
trials:
  - {n: 2000}
  - {n: 1, seed: 2}
  - {n: 256, seed: 3}
  - {n: 257, seed: 4}
  - {n: 100003, seed: 5}
budgets: []
