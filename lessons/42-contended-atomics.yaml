# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 42
name: contended-atomics
chapter: Right, and slow
title: Contended atomics
symptom: Counting pixels takes far too long
topics: [atomic, histogram, shared memory, contention, image, speed]
story: |
  A kernel counts how many pixels of a photograph have each of 256 shades. Such a table of counts is
  called a histogram. Many threads add to the same counts, so the kernel uses `atomicAdd`, which
  lets no other thread come between its read and its write.

  The counts are right. But another kernel gets the same counts from the same pixels more than 30
  times as fast.
predict:
  question: Over a hundred thousand threads add to the same 256 counts. What do they spend their time on?
  lines: [[4, 8], [20, 20]]
  choices:
    - text: Waiting for their turn at a count
      right: true
      reason: Atomic updates of one place are made one after the other.
    - text: Reading the pixels
      reason: Neighbouring threads read neighbouring bytes, which takes very little time.
    - text: Trying again after a lost update
      reason: An atomic update is never lost, and a thread makes it only once.
hints:
  - How many threads can update one count at the same moment?
  - Each block has a small, fast memory of its own, declared with `__shared__`. Atomics work there too.
  - >-
    Clear a shared array, count into it, and then add each of its counts to `counts`. Between these
    phases, make the block's threads wait for each other with `__syncthreads()`.
explanation: |
  Atomic updates that wait for each other are called contended. Here the whole GPU was queueing for
  256 counts in global memory, the memory that comes from `cudaMalloc`.

  In the fixed kernel, each block fills a histogram of its own in shared memory, a small, fast
  memory where only its own threads meet. It then adds that to the global histogram with 256
  updates. On an H100 GPU, this is more than 30 times as fast.

  The broken kernel makes {broken.count.global-atomics} atomic updates of global memory, and the
  fixed one {fixed.count.global-atomics}.

  The broken kernel took {broken.kernel}, and the fixed one {fixed.kernel}.
rule: >-
  Where many threads update a few places, let each block gather its own share first.
tools: >-
  Compute Sanitizer, NVIDIA's tool for finding faults, reports nothing, since the program is right.
  Nsight Compute is NVIDIA's tool for measuring a kernel. It shows the traffic of the atomic
  updates, and `workbench profile` counts them for each line.
teacher_notes: >-
  Ask what each of the two barriers in the fix prevents. Then ask what happens with one block for every
  256 pixels: the global updates are as many as before.
teaches: [contended-atomics]
opens_on: profile
settings:
  - {name: n, about: Pixels, min: 1, max: 500000000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
claims:
  - {figure: broken.kernel, per: fixed.kernel, at_least: 30}
  - {figure: fixed.unchecked, at_most: 0}
expect:
  broken: {ok: false, errors: [], wrong: [], finding: contended-atomics}
  fixed: {ok: true}
sim: {set: {n: 1000000}}
trials:
  - {n: 600000}
  - {n: 1001, seed: 2}
