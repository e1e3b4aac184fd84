# yaml-language-server: $schema=../exercise.schema.json
format: 1
number: 13
name: scan
chapter: Shared memory
title: Running totals across blocks
topics: [scan, prefix sum, shared memory, barrier]
idea: |
  A **scan**, or **prefix sum**, turns an array into its running totals: 3, 1, 4, 1 becomes 3, 4, 8, 9.
  Each total seems to need the one before it, but threads can find them all by **doubling steps**. Every
  element adds the one that lies 1 place before it, then 2 places, then 4, and so on.

  ```text
    start      3   1   4   1   5   9   2   6
    gap 1      3   4   5   5   6  14  11   8
    gap 2      3   4   8   9  11  19  17  22
    gap 4      3   4   8   9  14  23  25  31
  ```

  A block can do this in **shared memory**, the small, fast memory that its threads have in common. It
  keeps them in step with `__syncthreads()`, a **barrier** at which they wait for each other. That
  barrier does not reach other blocks. Launches do run one after the other, so a long array takes three
  stages, each with launches of its own.

  ```text
    in                     3  1  4  1 | 5  9  2  6 | 5  3  5  8
    1. scan each part      3  4  8  9 | 5 14 16 22 | 5  8 13 21
       its total                    9           22           21
    2. scan the totals              9           31           52
    3. add earlier parts              | +9         | +31
    out                    3  4  8  9 |14 23 25 31 |36 39 44 52
  ```

  This uses **global memory**, the large and slow memory that `cudaMalloc` gives, only a few times for
  each element, however long the array is. Such work is called **linear**: twice the elements take twice
  the work. A launch over the whole array for each doubling step is not linear, since a longer array
  also needs more steps.

  The budget counts **global load requests**. A request is one load from global memory by a **warp**, a
  group of 32 threads that the GPU runs together.
task: >-
  Write both kernels, and complete `launch_scan`, so that `out[i]` becomes the sum of `in[0]` to `in[i]`, with
  `in[i]` included. It must work for any `n` from 1 to 250,000, so there can be more totals than one
  block has threads. To meet the budget, load from global memory at most about 9 times for each element.
hints:
  - >-
    Begin with one block's part, and let a thread beyond `n` use 0. In a doubling step, a thread reads
    an element that another thread is about to change. So read it into a variable, wait at a barrier,
    add it, and wait again.
  - >-
    The block's last thread ends with the block's total, and stores it in `totals[blockIdx.x]`. Stage 2
    is the same task as the whole exercise, on a much shorter array.
  - >-
    After `scan_blocks`, if there is more than one block, let `launch_scan` call itself:
    `launch_scan(d_totals, d_totals, blocks)`. Then launch `add_earlier`, in which every block but block
    0 adds `totals[blockIdx.x - 1]` to its elements.
takeaway: >-
  When blocks need each other's results, let each do its own part, combine one value from each, and hand
  the outcome back in a later launch.
settings:
  - {name: n, about: Elements, min: 1, max: 250000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
trials:
  - {n: 3001}
  - {n: 1, seed: 2}
  - {n: 257, seed: 3}
  - {n: 1024, seed: 4}
  - {n: 70001, seed: 5}
budgets:
  - {count: global-load-requests, at_most: 3}
