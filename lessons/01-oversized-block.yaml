# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 1
name: oversized-block
chapter: Five silent failures
title: Oversized block
symptom: The atoms never move
story: |
  You are moving a molecular dynamics program to the GPU. The kernel is five lines long, and you
  have checked it against the textbook twice.

  It compiles. It runs, and quickly. No message appears. But when you print the positions after a
  step, every atom is exactly where it started.
predict:
  question: The program checks no error code. What would it learn if it checked all three copies to the device and the copy back?
  choices:
    - text: The copy back fails, and names the kernel
      reason: A copy reports faults in kernels that ran. This kernel never began.
    - text: "Nothing: all four succeed"
      right: true
      reason: The launch was refused, and only `cudaGetLastError` tells of that.
    - text: The first copy fails
      reason: The buffers and sizes are right, and the copies come before the launch.
hints:
  - One call in the trace is not like the others. Which?
  - Look at the two numbers between `<<<` and `>>>`. How many threads can one block hold?
  - A block holds at most 1,024 threads. Use 256, and check `cudaGetLastError()` after the launch.
explanation: |
  A block runs on one multiprocessor, so its size has a hard limit. More threads come from more
  blocks. The driver refused this launch, and `<<<…>>>` returns nothing, so the code went to the
  last-error slot, which nobody read. The copy back then fetched the unchanged input, and reported
  success.

  This run asked for {broken.setting.block} threads a block, where {broken.limit} are allowed, and
  left {broken.check.pos.untouched} of {broken.check.pos.total} coordinates untouched.

  CUDA 13 answers with 1, `cudaErrorInvalidValue`. Older runtimes, and most forum posts, say 9,
  `cudaErrorInvalidConfiguration`.
rule: >-
  Call `cudaGetLastError()` after every launch. A wait or a copy will not tell you that a launch was
  refused.
tools: Compute Sanitizer's memcheck reports the failed launch. So does one `cudaGetLastError()`.
teacher_notes: >-
  Ask who checks every CUDA call, then who checks launches. Run 1,024 and 1,025 back to back, then
  513 on the GTX 280, to show that a limit belongs to a card.
teaches: [refused-launch]
cure: smaller-block
codes: [1, 9, 701]
settings:
  - {name: n, about: Atoms, min: 1, max: 10000000}
  - {name: block, about: Threads in a block, min: 1, max: 2000000, sweep: [256, 512, 1024, 1025]}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [1], wrong: [pos], finding: refused-launch}
  fixed: {ok: true}
experiments:
  - title: Exactly at the limit
    about: With 1,024 threads even the broken program is right.
    set: {block: 1024}
    expect: {broken: {ok: true}, fixed: {ok: true}}
  - title: One thread too many
    about: Both launches are refused. Only the fixed program says so.
    set: {block: 1025}
    expect: {broken: {ok: false, errors: [1]}, fixed: {ok: false, errors: [1]}}
  - title: 513 on a GTX 280
    about: That card allows 512. Particles in a disk simulation froze this way.
    set: {block: 513}
    card: gtx-280
    expect: {broken: {ok: false, errors: [1]}}
trials:
  - {n: 3000}
  - {n: 1, seed: 2}
  - {n: 10007, seed: 3}
