# yaml-language-server: $schema=../exercise.schema.json
format: 1
number: 7
name: matrix-product
chapter: Images and matrices
title: Multiply two matrices
topics: [matrix, coalescing, warp, 2-d grid]
idea: |
  A **matrix** is a rectangle of numbers. Like an image, it is stored one row after another. The
  **product** of the matrices `a` and `b` is a third matrix, `c`. To get one element of `c`, walk along
  that element's row in `a` and down its column in `b`. Multiply each pair of numbers, and add up the
  results. We call the number of pairs the `depth`.

  ```text
         a                  b                  c
    rows x depth     depth x columns     rows x columns
     ┌───────┐        ┌─────────┐         ┌─────────┐
     │ · · · │        │ · · 4 · │         │ · · · · │
     │ 1 2 3 │   x    │ · · 5 · │    =    │ · · ■ · │
     └───────┘        │ · · 6 · │         └─────────┘
                      └─────────┘     ■ = 1*4 + 2*5 + 3*6
  ```

  No element of `c` depends on another, so each can have a thread of its own. The speed depends on
  which thread gets which element.

  The device runs a block's threads in groups of 32, called **warps**. The threads of a warp carry out
  each instruction together. A warp is made of threads that are neighbours in `threadIdx.x`: in a block
  of 16 x 16, it is all 16 threads of one `threadIdx.y` and all 16 of the next.

  Your arrays lie in **global memory**, the main part of device memory, which every thread can reach. A
  read from it is called a **load**, and the loads that a warp makes together are one **request**. Global
  memory is read in pieces of 32 bytes, or 8 floats, called **sectors**. A request fetches every sector
  that any of its threads needs, and always the whole sector.

  ```text
  8 threads read along a row: 1 sector
  │■■■■■■■■│

  8 threads read down a column: 8 sectors, mostly wasted
  │■·······│ ... │■·······│ ... │■·······│ ... and 5 more
  ```

  When a warp's threads read neighbouring elements, or the very same element, a few sectors serve them
  all. This is called **coalescing**, and such a load is **coalesced**.

  This exercise has a **budget**: a limit on something that the simulator counts. Your loads may take at
  most 2.6 times the sectors that they would take if each request's elements lay side by side. A second
  limit, on the number of requests, rules out tiny blocks that leave half or more of a warp empty.
task: >-
  Fill in the kernel `product`, so that each thread works out one element of `c`, the product of `a` and
  `b`. Then launch it in `launch_product`, with a thread for each element of `c`. The sizes `rows`,
  `columns` and `depth` can all differ, and `c` does not start at zero. Get the result right first, and
  then see that the loads are coalesced.
hints:
  - >-
    Treat `c` as an image that is `columns` wide and `rows` high, and cover it as in exercise 5. Each
    thread then needs one loop, of `depth` steps, that adds to a local variable.
  - >-
    A row of `a` has `depth` elements, and a row of `b` or `c` has `columns`. For the budget, think of two
    threads that are neighbours in `threadIdx.x`. Do they read elements that lie side by side, or a whole
    row apart?
  - >-
    Take the column from the `.x` variables and the row from the `.y` variables, in blocks of 16 x 16.
    Inside the guard, add up `a[row * depth + k] * b[k * columns + column]` for each `k` below `depth`, and
    store the sum in `c[row * columns + column]`.
takeaway: >-
  Let `threadIdx.x` run along a row, where the elements are neighbours in memory. A warp's loads are then
  coalesced, and it fetches far fewer sectors for the same work.
settings:
  - {name: rows, about: Rows of a and of c, min: 1, max: 1024}
  - {name: columns, about: Columns of b and of c, min: 1, max: 1024}
  - {name: depth, about: "Columns of a, and rows of b", min: 1, max: 1024}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
trials:
  - {rows: 40, columns: 70, depth: 25}
  - {rows: 1, columns: 1, depth: 1, seed: 2}
  - {rows: 65, columns: 3, depth: 17, seed: 3}
  - {rows: 2, columns: 33, depth: 100, seed: 4}
  - {rows: 96, columns: 128, depth: 48, seed: 5}
budgets:
  - {count: global-load-sectors, at_most: 2.6, per: ideal-global-load-sectors}
  - {count: global-load-requests, at_most: 1.9}
