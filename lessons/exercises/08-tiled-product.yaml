# yaml-language-server: $schema=../exercise.schema.json
format: 1
number: 8
name: tiled-product
chapter: Shared memory
title: A matrix product in tiles
topics: [shared memory, matrix, tile, barrier]
idea: |
  In the product `c = a * b`, an element of `c` is a row of `a` times a column of `b`: multiply them
  pair by pair, and add up. We call the length of that row and column the depth. In exercise 7, each
  thread loaded its own row and column from **global memory**, the large and slow device memory that
  `cudaMalloc` gives. Neighbouring threads loaded the same numbers again and again.

  **Shared memory** is a small, fast memory that the threads of one block have in common. A kernel
  declares an array there with `__shared__`. A **tile** is a square piece of a matrix that fits in it.

  A block of 16 x 16 threads computes one tile of `c`. It walks along the depth, one pair of tiles at a
  time. Each thread loads one element of each tile, and then uses 16 elements of each. So the kernel
  makes a sixteenth of the loads from global memory.

  ```text
                         b  +----+----+----+
                            |    | B0 |    |
                            +----+----+----+
                            |    | B1 |    |
                            +----+----+----+
    a  +----+----+       c  +----+----+----+
       | A0 | A1 |          |    | C  |    |   C = A0 * B0
       +----+----+          +----+----+----+     + A1 * B1
       |    |    |          |    |    |    |
       +----+----+          +----+----+----+
  ```

  A thread now reads what other threads have loaded, so they must wait for each other.
  `__syncthreads()` is a **barrier**: no thread of the block passes it until all have reached it.

  This exercise has a **budget**, a limit on a cost that the simulator counts. It counts **global load
  requests**. A request is one load by a **warp**, a group of 32 threads that the GPU runs together.
task: >-
  Write the kernel `product`, and complete `launch_product`, so that `c` becomes `a * b`. The three
  sizes can differ, and need not be multiples of the tile's size. To meet the budget, make at most about
  a tenth of the global load requests of a kernel without tiles. Tiles of 16 x 16 or more achieve that.
hints:
  - >-
    A thread still computes one element of `c`, with its column from x and its row from y. Put a loop
    around its work, in which `start` goes 0, `TILE`, `2 * TILE` and so on along the depth.
  - >-
    Each round needs two barriers: one after the tiles are filled, and one after they are used. A thread
    outside `c` must not return early, because it still has to load its element of each tile.
  - >-
    With `x = threadIdx.x` and `y = threadIdx.y`, `a_tile[y][x]` gets `a[row * depth + start + x]`, and
    `b_tile[y][x]` gets `b[(start + y) * columns + col]`. Use 0 where that row or column is outside its
    matrix. Add `a_tile[y][k] * b_tile[k][x]` to the sum for each `k`, and guard the final store.
takeaway: >-
  When a block's threads need the same data, let them load it into shared memory once, together. Put one
  barrier before they use it, and another before they replace it.
settings:
  - {name: rows, about: Rows of a and c, min: 1, max: 1024}
  - {name: depth, about: "Columns of a, and rows of b", min: 1, max: 1024}
  - {name: columns, about: Columns of b and c, min: 1, max: 1024}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
trials:
  - {rows: 37, depth: 70, columns: 51}
  - {rows: 1, depth: 1, columns: 1, seed: 2}
  - {rows: 67, depth: 5, columns: 18, seed: 3}
  - {rows: 96, depth: 128, columns: 160, seed: 4}
budgets:
  - {count: global-load-requests, at_most: 1.6}
