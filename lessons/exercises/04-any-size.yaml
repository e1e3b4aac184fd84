# yaml-language-server: $schema=../exercise.schema.json
format: 1
number: 4
name: any-size
chapter: First steps
title: Cover any array with a small grid
topics: [grid-stride loop, grid, global index]
idea: |
  So far, each element has had a thread of its own. But a grid cannot grow without limit, and sometimes
  other code chooses its size. If there are fewer threads than elements, each thread must handle
  several.

  One more built-in variable helps here: `gridDim.x` is how many blocks the grid has. The whole grid
  therefore has `gridDim.x * blockDim.x` threads.

  In a **grid-stride loop**, each thread starts at its global index. It handles that element, and jumps
  ahead by the number of threads in the whole grid. The length of that jump is called the **stride**.
  The thread goes on in this way until it passes the end of the array.

  Here are 2 blocks of 2 threads, on an array of 10 elements. The stride is 4, and each thread is named
  by its global index.

  ```text
  element    0  1  2  3    4  5  6  7    8  9
  thread 0   ■ ──────────→ ■ ──────────→ ■
  thread 1      ■ ──────────→ ■ ──────────→ ■
  thread 2         ■ ──────────→ ■
  thread 3            ■ ──────────→ ■
             first turn    second turn   third turn
  ```

  Every element is handled exactly once, whatever the size of the grid. The loop's test, `i < n`, is
  also the guard: a thread that starts past the end does nothing.
task: >-
  The kernel `scale` should multiply each of the `n` elements of `values` by `factor`, exactly once.
  This time `exercise.h` launches it, with a small grid that does not grow with `n`, and you
  cannot change that launch. Write the kernel as a grid-stride loop. The trials use grids of several
  sizes, so work out the stride from the built-in variables.
hints:
  - >-
    With 8 blocks of 128 threads, the first turn covers elements 0 to 1,023. Which element should thread
    0 take next?
  - >-
    Write a `for` loop. It starts at the global index, runs while `i < n`, and adds the number of
    threads in the whole grid each time. That is more than `blockDim.x`, which counts only one block's.
  - >-
    Write `int stride = gridDim.x * blockDim.x;`, and then
    `for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) values[i] *= factor;`.
takeaway: >-
  A kernel with a grid-stride loop is right with a grid of any size. The size of the grid then changes
  only how fast it runs.
settings:
  - {name: n, about: Elements in the array, min: 1, max: 10000000}
  - {name: blocks, about: Blocks in the grid, min: 1, max: 1024}
  - {name: threads, about: Threads in each block, min: 1, max: 1024}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
trials:
  - {n: 5000}
  - {n: 1, seed: 2}
  - {n: 1025, seed: 3}
  - {n: 777, blocks: 3, threads: 32, seed: 4}
  - {n: 100003, blocks: 32, threads: 64, seed: 5}
budgets: []
