# yaml-language-server: $schema=../exercise.schema.json
format: 1
number: 14
name: compaction
chapter: Shared memory
title: A filter that keeps the order
topics: [compaction, filter, scan, prefix sum, scatter]
idea: |
  **Compaction** keeps the elements that pass a test, and packs them together with no gaps. Here the
  elements are a sensor's readings, and we keep those above a limit, in the order in which they came.

  On the CPU, a counter tells where the next kept element goes. Threads could share such a counter with
  `atomicAdd`, which gives each caller a different number. But threads reach it in no fixed order, so
  a GPU would mix the readings up. The simulator takes its threads in a fixed order, which can hide this.

  An element's place depends only on how many earlier elements are kept, and that is a running total.
  So compaction takes three stages:

  1. **Mark** each element with a **flag**: 1 to keep it, and 0 to drop it.
  2. **Scan** the flags, which means to find their running totals, as in exercise 13.
  3. **Scatter** the kept elements, which means that each thread writes to a place that it has looked up.

  ```text
    in, limit 5      7   2   9   4   1   8   6   3
    1. flags         1   0   1   0   0   1   1   0
    2. their scan    1   1   2   2   2   3   4   4     count: 4
                     |       |           |   |
    3. goes to     out[0]  out[1]   out[2]   out[3]

    out              7   9   8   6
  ```

  No two kept elements get the same place, so the threads can write in any order.
task: >-
  Write `mark` and `scatter`, and complete `launch_compaction`, so that the readings above `limit` stand at the start of
  `d_out` in their original order, and `*d_count` tells how many there are. Leave the rest of `d_out` as
  it is. It must work for any `n` from 1 to 250,000, even when all readings are kept, or none. Bring
  your scan from exercise 13, or the one that `workbench solution exercise-13` shows.
hints:
  - >-
    `mark` and `scatter` each use one thread for each element, with a guard. All the work that threads do
    together is in the scan, which `launch_scan(d_flags, d_kept, n)` does for you.
  - >-
    The scan at `i` counts the kept elements up to and including `i`. If it is 1 at a kept element, which
    index of `out` does that element get? Which element of the scan counts them all?
  - >-
    In `scatter`, a thread with `i < n` and `in[i] > limit` does `out[kept[i] - 1] = in[i]`. The thread
    with `i == n - 1` stores `kept[i]` in `*count`, whether or not its own reading is kept.
takeaway: >-
  When threads produce different amounts of output, a scan of those amounts tells each thread where to
  write. Many parallel sorts are built on the same idea.
settings:
  - {name: n, about: Readings, min: 1, max: 250000}
  - {name: limit, about: Readings above this are kept, min: 0, max: 1000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
trials:
  - {n: 3001, limit: 600}
  - {n: 1, limit: 0, seed: 2}
  - {n: 1024, limit: 0, seed: 3}
  - {n: 1025, limit: 1000, seed: 4}
  - {n: 70001, limit: 600, seed: 5}
