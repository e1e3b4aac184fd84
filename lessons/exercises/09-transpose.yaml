# yaml-language-server: $schema=../exercise.schema.json
format: 1
number: 9
name: transpose
chapter: Right, and slow
title: A transpose through a tile
topics: [matrix, coalescing, shared memory, bank conflict, tile]
idea: |
  To **transpose** a matrix is to turn its rows into columns. There is no arithmetic in it, so its speed
  depends only on how it uses memory.

  The GPU runs threads in groups of 32, called **warps**. **Global memory**, which `cudaMalloc` gives,
  moves in pieces of 32 bytes, called **sectors**. A warp that uses 32 neighbouring floats needs only 4
  sectors, and such an access is called **coalesced**. A warp that goes down a column needs 32. A
  simple transpose reads along rows and writes down columns, so its writes are wasteful.

  The cure is to turn the data in **shared memory**, the small, fast memory that a block's threads have
  in common. A block copies a square piece of the matrix, a **tile**, into it. The block then reads the
  tile down its columns, and writes each column as a piece of a row of the output.

  ```text
      in: 2 x 3 tiles        one tile       out: 3 x 2 tiles
    +----+----+----+                          +----+----+
    |    |    | ab |   read    a b   write    |    |    |
    |    |    | cd |   ---->   c d   ---->    +----+----+
    +----+----+----+   rows          rows     |    |    |
    |    |    |    |                          +----+----+
    +----+----+----+                          | ac |    |
                                              | bd |    |
                                              +----+----+
  ```

  Shared memory has a cost of its own. It is divided into 32 **banks**, and neighbouring floats lie in
  neighbouring banks. A bank gives one float in each turn, and a turn is called a **wavefront**. When a
  warp's threads want different floats from one bank, they need several turns. That is a **bank
  conflict**.
task: >-
  Write the kernel `transpose`, and complete `launch_transpose`, so that row r and column c of `in` goes
  to row c and column r of `out`. The matrix need not be square, and its sizes need not be multiples of
  32. To meet the budget, coalesce both the loads and the stores, so that each takes at most 1.5 times
  the fewest sectors possible. Avoid bank conflicts too: at most twice the fewest wavefronts are allowed.
hints:
  - >-
    In the load and in the store, `threadIdx.x` must move along a row of global memory. Only the
    indexes of the tile change places. Put a `__syncthreads()` between the load and the store.
  - >-
    The tile that starts at row `top` and column `left` of `in` starts at row `left` and column `top` of
    `out`. A row of `out` has `rows` elements. The load and the store need different guards.
  - >-
    With `x = threadIdx.x` and `y = threadIdx.y`, load `in[(top + y) * columns + left + x]` into
    `tile[y][x]`, and store `tile[x][y]` in `out[(left + y) * rows + top + x]`. Declare
    `tile[TILE][TILE + 1]`, so that a column crosses all 32 banks.
takeaway: >-
  When data must be read in one order and written in another, reorder it in shared memory, so that both
  accesses to global memory are coalesced. A spare column keeps the tile free of bank conflicts.
settings:
  - {name: rows, about: Rows of the input, min: 1, max: 8192}
  - {name: columns, about: Columns of the input, min: 1, max: 8192}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
trials:
  - {rows: 45, columns: 70}
  - {rows: 1, columns: 1, seed: 2}
  - {rows: 100, columns: 3, seed: 3}
  - {rows: 256, columns: 384, seed: 4}
budgets:
  - {count: global-load-sectors, at_most: 1.5, per: ideal-global-load-sectors}
  - {count: global-store-sectors, at_most: 1.5, per: ideal-global-store-sectors}
  - {count: shared-wavefronts, at_most: 2, per: ideal-shared-wavefronts}
