# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 22
name: unchecked-allocation
chapter: Bigger runs, other cards
title: Unchecked allocation
symptom: A trusted kernel crashes on a larger run
story: |
  The kernel has run for weeks. Today you raise the number of particles, and it dies with an illegal
  memory access.

  You suspect its index arithmetic, and cannot find a fault in it.
predict:
  question: Which call is the first to fail?
  choices:
    - text: The wait that reports the illegal access
      reason: It is only the first that anybody checks.
    - text: The launch
      reason: Its configuration is legal.
    - text: An allocation
      right: true
      reason: It returns 2 and a null pointer, and the program goes on.
hints:
  - Read the trace from the top.
  - The particles do not fit on the card. Must they all be there at once?
  - Check the allocation. Allocate room for a chunk, and launch once for each chunk, with `first` and `count`.
explanation: |
  The program asks for more than the card has. `cudaMalloc` says so, nobody listens, and the kernel
  gets a null pointer. The error that you see is the second one, far from the cause. Checking turns
  a crash into a message; working in chunks makes the program run.

  This run has {broken.setting.n} particles of 32 bytes each.
rule: Check every allocation, and debug the first error, not the loudest.
tools: >-
  Compute Sanitizer's memcheck reports the failed allocation first, and then the writes near address
  0.
teacher_notes: >-
  The default size is a quarter more than this card holds, so the lesson fails on any card. Error 2
  is not sticky, and 700 is.
teaches: [failed-allocation]
codes: [2, 700]
settings:
  - {name: n, about: Particles, min: 1, max: 100000000000}
  - {name: stride, about: Update only every so-manyth particle, min: 1, max: 100000000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [2, 700], finding: failed-allocation}
  fixed: {ok: true}
sim: {set: {stride: 400009}}
experiments:
  - title: A size that fits
    about: The missing check costs nothing until the day that it matters.
    set: {n: 1000000}
    expect: {broken: {ok: true}, fixed: {ok: true}}
trials:
  - {n: 400000000, stride: 400009}
  - {n: 1001, stride: 1, seed: 2}
needs: {memory_mib: 1000}
