# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 5
name: never-written-back
chapter: Five silent failures
title: Never written back
symptom: Everything succeeds, and nothing changes
topics: [local variable, reference, error checking, unchanged output]
story: |
  Your kernel moves a cloud of atoms one step through time, with one thread for each coordinate in the
  array `pos`.

  You have learned to check everything. The allocations, the copies, the launch and the wait for the
  kernel all return `cudaSuccess`, so the kernel did run.

  Yet the positions that come back are exactly the ones that you sent.
predict:
  question: Where are the new positions when the kernel has ended?
  lines: [[4, 10], [23, 23], [26, 26]]
  choices:
    - text: In device memory, but the copy back reads another array
      reason: The copy back reads `d_pos`, which is the array that the kernel was given as `pos`.
    - text: Still on their way to device memory
      reason: Everything that a kernel writes has arrived before a later `cudaMemcpy` reads it.
    - text: Nowhere
      right: true
      reason: >-
        Each new position went into the local variable `x`, which vanished when its thread ended.
hints:
  - The copy back is right. What does `d_pos` hold just before it?
  - >-
    List the assignments in the kernel. Which of them change an array, and which change only a local
    variable?
  - "`x` is only a copy of `pos[i]`. Replace `x = next;` with `pos[i] = next;`."
explanation: |
  `float x = pos[i]` copies a value out of the array into a local variable, which belongs to one thread
  and ends with it. `x = next` then changes that copy, and not the array, just as it would in any C
  function. Nothing in the kernel writes to `pos`.

  In this run {broken.check.pos.untouched} of {broken.check.pos.total} coordinates came back with their
  starting values.

  No error code can tell you this. A kernel that throws its result away breaks no rule, and CUDA cannot
  know what you meant it to do. Only the comparison with the reference shows that the answer is wrong.
rule: >-
  `cudaSuccess` says only that a call was allowed. To know that the answer is right, compare it with a
  reference.
tools: >-
  Compute Sanitizer, NVIDIA's tool that watches a running program for mistakes, reports nothing, since
  every read and write stays inside its array. A comparison with a reference from the CPU shows the
  fault at once.
teacher_notes: >-
  The symptom is the same as in lesson 1, and the cause is not. Ask what in the list of calls tells the
  two apart. In the picture of the threads, the broken kernel reads `d_pos` and never writes it.
opens_on: threads
claims:
  - {figure: fixed.unchecked, at_most: 0}
  - {figure: broken.unchecked, at_most: 0}
  - {figure: broken.check.pos.untouched, per: broken.check.pos.total, at_least: 1}
teaches: [never-stored]
settings:
  - {name: n, about: Atoms, min: 1, max: 10000000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [pos], finding: never-stored}
  fixed: {ok: true}
experiments:
  - title: One atom
    about: >-
      The three coordinates of one atom are enough to show the fault. A tiny input is a good first test.
    set: {n: 1}
    expect: {broken: {ok: false, wrong: [pos]}, fixed: {ok: true}}
trials:
  - {n: 3000}
  - {n: 1, seed: 2}
  - {n: 10007, seed: 3}
