# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 42
name: contended-atomics
chapter: Right, and slow
title: Contended atomics
symptom: Twelve million additions, in single file
story: |
  A kernel counts how many pixels of a photograph have each of 256 shades. Many threads add to the same
  counts, so it uses `atomicAdd`, which lets no other thread come between its read and its write.

  The counts are right. But the kernel takes hundreds of times as long as reading the pixels would.
predict:
  question: Over a hundred thousand threads add to the same 256 counts. What do they spend their time on?
  choices:
    - text: Waiting for their turn at a count
      right: true
      reason: Atomic updates of one place are made one after the other.
    - text: Reading the pixels
      reason: Neighbouring threads read neighbouring bytes, which is as cheap as reading gets.
    - text: Trying again after a lost update
      reason: An atomic update is never lost, and a thread makes it only once.
hints:
  - How many threads can update one count at the same moment?
  - Each block has a small, fast memory of its own, declared with `__shared__`. Atomics work there too.
  - Count into a shared array. After a `__syncthreads()`, add each of its counts to the global one.
explanation: |
  Atomics that wait for each other are called contended. The whole card was queueing for one kilobyte
  of memory. In the fixed kernel each block fills a private histogram in shared memory, where only its
  own threads meet, and then adds that to the global one with 256 updates.

  The broken kernel makes {broken.count.global-atomics} atomic updates of global memory, and the fixed
  one {fixed.count.global-atomics}.

  The broken kernel took {broken.kernel}, and the fixed one {fixed.kernel}.
rule: >-
  Where many threads update a few places, let each block gather its own share first.
tools: >-
  Compute Sanitizer reports nothing, since the program is right. Nsight Compute shows the traffic of
  the atomics, and `workbench profile` counts them for each line.
teacher_notes: >-
  Ask what each of the two barriers in the fix prevents. Then ask what happens with one block for every
  256 pixels: the global updates are as many as before.
teaches: [contended-atomics]
settings:
  - {name: n, about: Pixels, min: 1, max: 500000000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [], finding: contended-atomics}
  fixed: {ok: true}
sim: {set: {n: 1000000}}
trials:
  - {n: 600000}
  - {n: 1001, seed: 2}
