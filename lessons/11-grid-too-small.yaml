# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 11
name: grid-too-small
chapter: Covering the data
title: Grid too small
symptom: Only some of the atoms move
topics: [grid size, global index, rounding up, grid-stride loop]
story: |
  Your kernel moves a cloud of `md.n` atoms one step through time. The array `pos` holds the x, y and z
  of the first atom, then those of the second, and so on, which makes `md.count` numbers.

  You print the first ten atoms, and they match the reference. Every allocation, copy and launch is
  checked, and none of them fails.

  But when you draw the whole cloud, only some of the atoms have moved. The others hang frozen in space.
predict:
  question: Which coordinates are left where they were?
  lines: [[4, 9], [22, 23]]
  choices:
    - text: The y and z of every atom
      reason: >-
        Thread 0 takes element 0, thread 1 takes element 1, and so on. The threads do not know which
        elements are x, y or z.
    - text: The last two thirds of the array
      right: true
      reason: >-
        The grid has about one thread for each atom, but the array has three elements for each atom. The
        threads cover its first third.
    - text: Different ones in each run
      reason: >-
        A thread always gets the same global index, so the same elements are left out every time.
hints:
  - Look at the result in the Run step. Where in the array does the right part end?
  - How many threads does the launch start? Compare that with the kernel's `count`.
  - Work out the number of blocks from `md.count`, and not from `md.n`.
explanation: |
  Each thread moves one coordinate, and every atom has three. The broken program works out its grid from
  the number of atoms, so it starts only about a third of the threads that it needs.

  In this run {broken.check.pos.untouched} of {broken.check.pos.total} coordinates still hold their
  starting values.

  CUDA cannot notice this, because it does not know how many elements you meant to cover. The guard
  `if (i >= count) return;` does not help either. It stops spare threads, but cannot make up for missing
  ones. A grid-stride loop can, since it covers the whole array with a grid of any size.
rule: >-
  Work out the grid from the same number that the kernel's guard uses. Check the end of an array as well
  as its start.
tools: >-
  Compute Sanitizer, NVIDIA's tool that watches a running program for mistakes, reports nothing, since
  leaving work undone breaks no rule. A comparison of the whole array with a reference shows it.
teacher_notes: >-
  The picture of the threads shows the two thirds of the array that no thread touches. The experiments
  show two other common ways to get too few threads: rounding down, and a fixed number of blocks.
opens_on: threads
claims:
  - {figure: fixed.unchecked, at_most: 0}
  - {figure: broken.unchecked, at_most: 0}
  - {figure: broken.check.pos.untouched, per: broken.check.pos.total, at_least: 0.6, at_most: 0.67}
teaches: [grid-too-small]
cure: more-blocks
settings:
  - {name: n, about: Atoms, min: 1, max: 10000000}
  - {name: blocks, about: Blocks in the broken program's grid, min: 1, max: 1000000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [pos], finding: grid-too-small}
  fixed: {ok: true}
experiments:
  - title: Rounding down
    about: >-
      In whole numbers, 90,000 / 256 is 351. That many blocks leave the last 144 coordinates without a
      thread.
    set: {blocks: 351}
    expect: {broken: {ok: false, finding: grid-too-small}}
    claims:
      - {figure: broken.check.pos.untouched, at_least: 144, at_most: 144}
  - title: Always 512 blocks
    about: >-
      512 blocks of 256 threads cover 131,072 coordinates. That is enough for a small test, but 100,000
      atoms have 300,000.
    set: {n: 100000, blocks: 512}
    expect: {broken: {ok: false, finding: grid-too-small}, fixed: {ok: true}}
    claims:
      - {figure: broken.check.pos.untouched, at_least: 168928, at_most: 168928}
trials:
  - {n: 3000}
  - {n: 86, seed: 2}
  - {n: 50021, seed: 3}
