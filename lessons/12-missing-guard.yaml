# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 12
name: missing-guard
chapter: Covering the data
title: Missing guard
symptom: One result damages another
topics: [guard, out of bounds, bounds check, overwritten data]
story: |
  You fill a table of two rows with one small kernel, which adds two arrays. The rows lie one after the
  other in a single array on the device.

  The first launch puts `a + a` into the second row, which the program calls `doubles`. The next launch
  puts `a + b` into the first row, called `sums`.

  `sums` is perfect. `doubles` was right too, before you added the launch for `sums`. Now it begins with
  wrong numbers, and no call has failed.
predict:
  question: >-
    Each launch has 1,280 threads for a row of 1,100 numbers. What do the other 180 threads do?
  lines: [[4, 7], [20, 24]]
  choices:
    - text: Nothing, since CUDA knows how long the row is
      reason: >-
        A kernel gets only the address at which an array starts. Nothing tells it where the array ends,
        unless your code does.
    - text: They stop the kernel with an illegal access, error 700
      reason: >-
        That happens only at an address where the program has no device memory at all. Just past the end
        of an array, there usually is some.
    - text: They write past the end of the row
      right: true
      reason: >-
        They run the same code as every other thread. Past the end of the first row lies the start of
        the second.
hints:
  - >-
    How many elements are wrong, and where in the row are they? Compare that with the number of spare
    threads.
  - The kernel has a parameter that it never uses. What was it for?
  - Give the kernel a guard, so that it adds only `if (i < n)`.
explanation: |
  Threads come in whole blocks, so a grid nearly always has a few more threads than there are elements.
  This kernel has no guard. Its spare threads read past the end of both inputs, and write past the end
  of the row.

  Both launches do so. The launch for `doubles` writes past the end of the whole table, into memory that
  is not part of any of your arrays. The launch for `sums` writes past the end of the first row, and so
  over the start of `doubles`, which was already finished.

  In this run {broken.check.doubles.wrong} values of `doubles` were overwritten.

  Neither launch causes an error. A GPU guards its memory only in large pieces, called pages, and not
  array by array. An access just past the end of an array usually stays in the same page, and hits
  whatever lies there.
rule: >-
  Round the number of blocks up, and give the kernel a guard such as `if (i < n)` before it touches an
  array.
tools: >-
  Compute Sanitizer, NVIDIA's tool that watches a running program for mistakes, reports a read past the
  end of an input, and names the thread. It knows only where each allocation from `cudaMalloc` ends. So
  it cannot object to a write that runs from one row of the table into the next.
teacher_notes: >-
  Run the experiment with 1,024 numbers first. Any multiple of the block size hides this fault, which is
  why a test needs awkward sizes too. Ask which of the two launches does the visible damage, and where
  the other one's spare threads write.
opens_on: threads
claims:
  - {figure: fixed.unchecked, at_most: 0}
  - {figure: broken.unchecked, at_most: 0}
  - {figure: broken.check.doubles.wrong, at_least: 180, at_most: 180}
  - {figure: broken.check.sums.wrong, at_most: 0}
teaches: [out-of-bounds]
cure: guard
codes: [700, 716]
settings:
  - {name: n, about: Numbers in each row, min: 1, max: 10000000, sweep: [1024, 1025, 1100, 1280]}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [doubles], finding: out-of-bounds}
  fixed: {ok: true}
experiments:
  - title: A round number
    about: >-
      1,024 numbers fill exactly four blocks. There are no spare threads, so the broken program is
      right.
    set: {n: 1024}
    expect: {broken: {ok: true}, fixed: {ok: true}}
trials:
  - {n: 1100}
  - {n: 1, seed: 2}
  - {n: 10007, seed: 3}
