# yaml-language-server: $schema=../exercise.schema.json
format: 1
number: 10
name: convolution
chapter: Right, and slow
title: A convolution with a halo
topics: [convolution, halo, constant memory, shared memory, tile]
idea: |
  A **signal** is a row of measurements, such as the samples of a sound. A **convolution** replaces each
  element by a weighted sum of itself and its neighbours, which can smooth or sharpen the signal. The
  list of weights is the **filter**, and its **radius** is how far it reaches to each side. Here the
  radius is 4, so there are 9 weights:

  `out[i] = weights[0] * in[i - 4] + ... + weights[8] * in[i + 4]`

  A simple kernel loads each input 9 times from **global memory**, the large and slow memory that
  `cudaMalloc` gives. It is better for a block to copy its part, a **tile**, into **shared memory**, the
  small, fast memory that its threads have in common. The threads at the tile's ends also need 4
  elements that belong to the next block on each side. This border is the **halo**.

  ```text
    in     . . . a b c d e f g h i j k l m n o p q r s t . . .
                 |                                     |
    tile         a b c d e f g h i j k l m n o p q r s t
                 \_____/ \_____________________/ \_____/
                  halo    the block's elements    halo

    the output for e is made from a b c d e f g h i
  ```

  The filter belongs in **constant memory**: 64 KiB that the host fills and kernels can only read. It is
  fast when neighbouring threads read the same element at the same time, as they do with a weight.
  Declare an array there outside any function, and fill it from the host before the launch:

  ```cuda
  __constant__ float table[3];
  CUDA_CHECK(cudaMemcpyToSymbol(table, host_values, 3 * sizeof(float)));
  ```

  A kernel then reads `table[k]` by name, with no parameter. The budget counts **sectors**, the pieces
  of 32 bytes in which global memory is loaded. Reads of constant and shared memory do not count.
task: >-
  Declare the filter in constant memory, write the kernel `convolve`, and complete
  `launch_convolution`, whose `weights` are in host memory. An element beyond either end of the signal
  counts as 0, and `n` can be any size from 1. To meet the budget, load each input from global memory
  about once, and the weights not at all.
hints:
  - >-
    The tile has `BLOCK + 2 * RADIUS` elements, which is more than the block has threads. Some threads
    must therefore load two.
  - >-
    Let `first` be the block's first index. Then `tile[j]` holds `in[first - RADIUS + j]`, or 0 if that
    index is below 0 or at least `n`. Threads beyond `n` must help to fill the tile too.
  - >-
    Fill the tile in a loop, `for (int j = threadIdx.x; j < BLOCK + 2 * RADIUS; j += BLOCK)`. After a
    `__syncthreads()`, add up `filter[k] * tile[threadIdx.x + k]` for each `k` below `WIDTH`, and store
    the sum if `first + threadIdx.x < n`.
takeaway: >-
  When each output needs its neighbours' inputs, load a tile with a halo around it. Keep a small table
  that all threads read in the same order in constant memory.
settings:
  - {name: n, about: Elements of the signal, min: 1, max: 50000000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
trials:
  - {n: 1500}
  - {n: 1, seed: 2}
  - {n: 1024, seed: 3}
  - {n: 1026, seed: 4}
  - {n: 50000, seed: 5}
budgets:
  - {count: global-load-sectors, at_most: 1.5}
