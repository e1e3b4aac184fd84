# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 9
name: host-pointer
chapter: Between host and device
title: Host pointer in a kernel
symptom: A correct copy reports an illegal access
story: |
  The launch is checked, and succeeds. Then the copy back fails with "an illegal memory access was
  encountered".

  You go over that copy's pointers and size again and again, and they are right. Now even `cudaFree`
  fails.
predict:
  question: Which line holds the mistake?
  choices:
    - text: The copy that first reports it
      reason: It only brings the news.
    - text: The launch, which reported success
      right: true
      reason: The kernel faults later, while the host has moved on.
    - text: One of the allocations
      reason: All three succeed, with the right size.
hints:
  - A launch returns before its kernel runs. Who reports a fault in the kernel?
  - Where does each of the kernel's three pointers point?
  - "`md.force` is host memory. Pass `d_force`."
explanation: |
  The kernel was given the host's array. A launch checks its configuration and not its pointers, so
  it succeeds. When a thread follows the pointer the GPU faults, and the context is lost for good:
  the next call that waits reports 700, and so does every call after it.

  On older cards the same fault was reported as "unspecified launch failure".
rule: >-
  A sticky error blames the messenger. Look at the kernel before it, and wait after each launch
  while you debug.
tools: >-
  Compute Sanitizer's memcheck names the kernel and the thread, and with -lineinfo the line.
  `CUDA_LAUNCH_BLOCKING=1` moves the error to the launch.
teacher_notes: >-
  Step through the calls, and have the room vote on the guilty line before each. Naming device
  pointers `d_` is what makes this visible in review.
teaches: [host-pointer-argument]
codes: [700, 719]
settings:
  - {name: n, about: Atoms, min: 1, max: 10000000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [700], wrong: [pos], finding: host-pointer-argument}
  fixed: {ok: true}
experiments:
  - title: One atom
    about: A single bad read loses the whole context.
    set: {n: 1}
    expect: {broken: {ok: false, errors: [700]}, fixed: {ok: true}}
trials:
  - {n: 3000}
  - {n: 1, seed: 2}
  - {n: 10007, seed: 3}
needs: {separate_host_memory: true}
