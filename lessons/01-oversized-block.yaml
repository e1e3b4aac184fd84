# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 1
name: oversized-block
chapter: Five silent failures
title: Oversized block
symptom: The atoms never move
topics: [launch, block size, error checking, limits]
story: |
  You are writing a program that follows a cloud of atoms through time, one small step after another.
  Each atom has three coordinates, x, y and z, and the array `pos` holds them all. The kernel gives each
  coordinate to one thread. That thread works out the next value from the present one, the one before it
  (`old`) and the force on the atom. `DT` is the length of a step.

  On the host, the struct `md` holds the arrays, their length `md.count`, and the reference `md.want`.

  The program compiles without a warning. But after the step, every atom in the host's array is exactly
  where it started.
predict:
  question: >-
    The three copies to the device and the copy back are each inside `CUDA_CHECK`. What do those checks
    find?
  lines: [[18, 25]]
  choices:
    - text: The copy back fails, and names the kernel
      reason: >-
        A copy can report a kernel that went wrong while it ran. This kernel never began, so the copy
        has nothing to report.
    - text: "Nothing: all four copies succeed"
      right: true
      reason: >-
        CUDA refuses the launch, but a copy does not report that. Only `cudaGetLastError` does, and this
        program never calls it.
    - text: The first copy to the device fails
      reason: Its pointers and its size are right, so it succeeds. The trouble begins later.
hints:
  - >-
    The Run step lists each CUDA call with its error code, and `✓ 0` means success. Which line has
    another code?
  - Look at the two numbers between `<<<` and `>>>`. How many threads can one block hold?
  - >-
    A block holds at most 1,024 threads. Set `block` to 256, and put `CUDA_CHECK(cudaGetLastError());`
    after the launch.
explanation: |
  A GPU is built from many small processors, and all the threads of one block must fit on one of them.
  So a block's size has a limit, which is 1,024 threads on today's GPUs. To get more threads, you launch
  more blocks.

  This run asked for {broken.setting.block} threads in a block, where {broken.limit} are allowed. CUDA
  refused the launch, and no thread ran.

  A launch has no return value, so it cannot hand you an error code as `cudaMemcpy` does. CUDA keeps the
  code until you ask for it with `cudaGetLastError()`, and the broken program never asks. Its copy back
  then fetches the positions that it had sent. There is nothing wrong with that copy, so it reports
  success.

  Of the {broken.check.pos.total} coordinates, {broken.check.pos.untouched} came back untouched, which
  means that they still hold their starting values.

  In version 13 of CUDA, the code for a refused launch is 1, named `cudaErrorInvalidValue`. Older
  versions give 9, `cudaErrorInvalidConfiguration`.
rule: >-
  Put `CUDA_CHECK(cudaGetLastError())` after every launch. Neither a copy nor `cudaDeviceSynchronize`
  will tell you that a launch was refused.
tools: >-
  NVIDIA, the maker of CUDA, supplies a tool called Compute Sanitizer, which watches a running program
  for mistakes. Start your program as `compute-sanitizer ./program`, and it reports the refused launch
  even though the program checks no launch.
teacher_notes: >-
  Ask who checks every CUDA call, and then who checks launches. Run the experiments with 1,024 and 1,025
  threads one after the other. Then run 513 threads with the limits of a GTX 280, an older GPU, to show
  that the limit depends on the GPU.
opens_on: summary
claims:
  - {figure: fixed.unchecked, at_most: 0}
  - {figure: broken.unchecked, at_least: 1, at_most: 1}
  - {figure: broken.check.pos.untouched, per: broken.check.pos.total, at_least: 1}
teaches: [refused-launch]
cure: smaller-block
codes: [1, 9]
settings:
  - {name: n, about: Atoms, min: 1, max: 10000000}
  - {name: block, about: Threads in a block, min: 1, max: 2000000, sweep: [256, 512, 1024, 1025]}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [1], wrong: [pos], finding: refused-launch}
  fixed: {ok: true}
experiments:
  - title: Exactly at the limit
    about: A block of 1,024 threads is allowed, so even the broken program gets the right answer.
    set: {block: 1024}
    expect: {broken: {ok: true}, fixed: {ok: true}}
  - title: One thread too many
    about: >-
      With 1,025 threads in a block, both launches are refused. Only the fixed program notices, and
      stops with a message.
    set: {block: 1025}
    expect: {broken: {ok: false, errors: [1]}, fixed: {ok: false, errors: [1]}}
  - title: "513 threads on an older GPU"
    about: >-
      The GTX 280, a GPU from 2008, allows only 512 threads in a block. With its limits, a launch that
      works today is refused.
    set: {block: 513}
    card: gtx-280
    expect: {broken: {ok: false, errors: [1]}}
trials:
  - {n: 3000}
  - {n: 1, seed: 2}
  - {n: 10007, seed: 3}
