# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 34
name: return-before-tile
chapter: Shared memory
title: Returning before the tile is full
symptom: Only the edges of the product are wrong
topics: [shared memory, matrix, tile, guard, edges]
story: |
  This kernel multiplies two matrices in tiles of 16 x 16. A tile is a square piece of a matrix, which
  a block copies into shared memory, the small, fast memory that its threads have in common.

  You want it to work at any size, so you round the grid up and take care that no thread reads or
  writes outside a matrix. The reads go through a small function, `element`, which is marked
  `__device__` so that a kernel can call it.

  At 96 x 96 the product is right. At 90 x 90 most of it is right, but it is wrong in a band along
  the right side and the bottom. Every call is checked, and none reports an error.
predict:
  question: >-
    `n` is 90, so a block at the right edge has results in only 10 of its 16 columns. How much of each
    row of `tile_a` does that block fill in the first round, and how much does it read?
  lines: [[15, 23]]
  choices:
    - text: It fills all 16 places, and reads all 16
      reason: Each place is filled by one thread, and the threads of 6 columns have already returned.
    - text: It fills 10 places, and reads those 10
      reason: The loop over `k` reads the whole row of the tile, in every block.
    - text: It fills 10 places, and reads all 16
      right: true
      reason: The threads that stay still need the numbers that the others would have copied.
hints:
  - The wrong results all belong to blocks that hang over the edge of the matrix. What is different in those blocks?
  - Each thread has two jobs, to fill a place in each tile and to compute a result. Which of them can a thread outside the matrix skip?
  - Remove the early `return`, and put its test around the store to `c` instead. `element` already guards the reads.
explanation: |
  In earlier kernels each thread worked alone, so a thread with no result to compute could return at
  once. Here a thread also copies numbers for the rest of its block. When it returns early, its place
  in each tile stays unwritten.

  ```text
  one row of tile_a, in a block at the right edge

  x        0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15
  filled   # # # # # # # # # #  ?  ?  ?  ?  ?  ?
  read     # # # # # # # # # #  #  #  #  #  #  #
  ```

  Shared memory is not cleared when a block starts. The unwritten places hold whatever was there
  before, and that goes into the sums. Blocks along the bottom lose rows of `tile_b` in the same way.
  The other blocks keep all their threads, and are right.

  In this run {broken.check.c.wrong} of the {broken.check.c.total} results are wrong.

  You might expect the block to wait for ever at `__syncthreads()`, the barrier at which its threads
  wait for each other. Current GPUs do not wait for a thread that has returned, so the kernel ends as
  if all were well.

  In the fixed kernel every thread stays and fills its places. For a place outside the matrix it stores
  0, which adds nothing to a sum.
rule: >-
  When the threads of a block fill shared memory together, keep them all to the end. Guard each read
  and write of the large arrays, and not the whole thread.
tools: >-
  Compute Sanitizer is NVIDIA's checker for running programs. With CUDA 13.0 on an H100, none of its
  four tools reports this. No access is out of bounds, and its check for unwritten memory, initcheck,
  covers device arrays and not shared memory. The simulator names the `return` and the place that was
  never written.
teacher_notes: >-
  The early return is the very guard that earlier lessons asked for, so ask what has changed. Have the
  room mark which threads of an edge block copy a number that another thread needs. Clearing the tiles
  first is a tempting cure, and fails, because the missing numbers are real elements of the matrices.
teaches: [uninitialized-read]
cure: keep-threads
opens_on: threads
claims:
  - {figure: broken.unchecked, at_most: 0}
  - {figure: fixed.unchecked, at_most: 0}
  - {figure: broken.check.c.wrong, at_least: 1500, at_most: 1700}
settings:
  - {name: n, about: Rows and columns, min: 1, max: 1024, sweep: [80, 81, 90, 96]}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [c], finding: uninitialized-read}
  fixed: {ok: true}
experiments:
  - title: A multiple of 16
    about: No block hangs over the edge, so no thread returns early and the broken program is right.
    set: {n: 96}
    expect: {broken: {ok: true}, fixed: {ok: true}}
  - title: One more than a multiple
    about: The edge blocks keep only one row or column of threads. Just the last row and the last column are wrong.
    set: {n: 97}
    expect: {broken: {ok: false, errors: [], wrong: [c]}, fixed: {ok: true}}
    claims:
      - {figure: broken.check.c.wrong, at_most: 193}
trials:
  - {n: 45}
  - {n: 1, seed: 2}
  - {n: 32, seed: 3}
  - {n: 81, seed: 4}
budgets:
  - {count: global-load-sectors, at_most: 2.5}
racy: true
