# yaml-language-server: $schema=../exercise.schema.json
format: 1
number: 11
name: histogram
chapter: Right, and slow
title: A histogram of letters
topics: [histogram, atomic, shared memory, privatization, barrier]
idea: |
  A **histogram** counts how often each value occurs, and each of its counts is called a **bin**. Here
  there are 26 bins, one for each lower-case letter of a text.

  Many threads add to the same bin, so they need an **atomic** update. `atomicAdd(&bin, 1)` lets no
  other thread come between its read and its write. But updates of one place are made one after the
  other. If the bins are in **global memory**, which all blocks use, the whole GPU queues for 26 ints.

  So give each block a private histogram in **shared memory**, the small, fast memory that only its own
  threads can reach. `atomicAdd` works there too. When the block has finished counting, it adds its 26
  bins to the global ones. This is called **privatization**.

  ```text
    text          a b a c a b       c a a b c c
                  \_________/       \_________/
                    block 0           block 1      many atomics,
                       |                 |         in shared memory
    private       a:3 b:2 c:1       a:2 b:1 c:3
                        \               /          one global atomic
                         \             /           for each bin
    global                 a:5 b:3 c:4
  ```

  A block makes 26 **global atomics**, which are atomic updates of global memory, however much text it
  has read. The more text each block takes, the more is saved.
task: >-
  Write the kernel `histogram`, and complete `launch_histogram`, so that `counts[0]` to `counts[25]` tell
  how often `'a'` to `'z'` occur in the text. Skip every other character, including capitals. The counts
  start at 0. To meet the budget, make fewer than about 40,000 global atomics for a text of 150,000
  characters.
hints:
  - >-
    The kernel has three parts: clear the private bins, count into them, and add them to the global
    ones. Shared memory does not start at 0.
  - >-
    Each part must be finished by the whole block before the next begins, so put a `__syncthreads()`
    between them. A character's bin is `text[i] - 'a'`, if that is from 0 to 25.
  - >-
    Declare `__shared__ int own[LETTERS]`, and let each thread `t` below `LETTERS` clear `own[t]`. Count
    with `atomicAdd(&own[bin], 1)` in a grid-stride loop. Those same threads end with
    `atomicAdd(&counts[t], own[t])`. Launch 256 blocks of 256 threads.
takeaway: >-
  When many threads update a few places, let each block gather its share in shared memory, and add that
  to the global result once.
settings:
  - {name: n, about: Characters of the text, min: 1, max: 200000000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
trials:
  - {n: 3001}
  - {n: 1, seed: 2}
  - {n: 20, seed: 3}
  - {n: 150000, seed: 4}
budgets:
  - {count: global-atomics, at_most: 6}
