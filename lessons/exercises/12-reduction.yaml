# yaml-language-server: $schema=../exercise.schema.json
format: 1
number: 12
name: reduction
chapter: Shared memory
title: A sum by a tree and shuffles
topics: [reduction, sum, shuffle, warp, shared memory, atomic]
idea: |
  A **reduction** combines many values into one, such as their sum. Each thread could add its element
  with `atomicAdd`. That is an **atomic** update, which lets no other thread come between its read and
  its write. But such updates of one place are made one after the other, so the threads would queue.

  A **tree** adds in parallel. A block copies its elements into **shared memory**, the small, fast
  memory that its threads have in common. In each step, the first half of the values take in the second
  half, so 256 values become one in 8 steps. The steps are separated by `__syncthreads()`, a **barrier**
  at which all of the block's threads wait for each other.

  ```text
    thread       0    1    2    3    4    5    6    7
    start        3    1    7    2    4    1    6    3
    gap 4        7    2   13    5       part[t] += part[t + 4]
    gap 2       20    7                 part[t] += part[t + 2]
    gap 1       27                      part[t] += part[t + 1]
  ```

  The GPU runs threads in groups of 32, called **warps**, and each thread of a warp is a **lane**. Once
  32 sums are left, one warp can finish without shared memory or barriers. A **shuffle** reads a
  variable of another lane:

  ```cuda
  int other = __shfl_down_sync(0xffffffff, value, gap);
  ```

  Lane `t` gets the `value` of lane `t + gap`, or its own if there is no such lane. The first argument
  is a **mask**, with a bit for each lane that takes part. `0xffffffff` names all 32, so all 32 must
  make the call.

  At the end, one thread adds the block's sum to the total in **global memory**, the memory that
  `cudaMalloc` gives. That is one **global atomic** for the whole block.
task: >-
  Write the kernel `add_up`, and complete `launch_sum`, so that `*sum`, which starts at 0, becomes the
  sum of all `n` elements. Use a tree in shared memory, and shuffles for its last five steps. To meet
  the budget, make at most one global atomic for each block. The budget also limits global load
  requests, each of which is one warp's load, so load each element once and use blocks of whole warps.
hints:
  - >-
    Each thread puts one element into a shared array of `BLOCK` ints. A thread beyond `n` puts 0 there,
    and does not return, so that the tree is always full.
  - >-
    Let `gap` start at `BLOCK / 2` and halve while it is at least 32. Only threads below `gap` add, but
    every thread must reach the `__syncthreads()`, so keep it outside the `if`.
  - >-
    After the tree, each thread `t` below 32 takes `int value = part[t]`. For gaps of 16, 8, 4, 2 and 1,
    it does `value += __shfl_down_sync(0xffffffff, value, gap)`. Thread 0 then calls
    `atomicAdd(sum, value)`.
takeaway: >-
  Combine values as near to the threads as you can: with shuffles within a warp, in shared memory within
  a block, and with one atomic for each block across the grid.
settings:
  - {name: n, about: Elements, min: 1, max: 20000000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
trials:
  - {n: 3001}
  - {n: 1, seed: 2}
  - {n: 33, seed: 3}
  - {n: 1024, seed: 4}
  - {n: 100000, seed: 5}
budgets:
  - {count: global-atomics, at_most: 1, per: blocks}
  - {count: global-load-requests, at_most: 2}
