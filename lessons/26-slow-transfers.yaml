# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 26
name: slow-transfers
chapter: Right, and slow
title: Slow transfers
symptom: Far below the bus's speed
story: |
  Your benchmark sends two vectors, adds them and fetches the sum. The answers are right, and the
  kernel takes almost no time.

  But the data moves at a fraction of the speed on the card's data sheet.
predict:
  question: What holds the copies back?
  choices:
    - text: The kernel between them
      reason: It is a sliver of the timeline.
    - text: The data should be in shared memory
      reason: Shared memory is on the chip, and no copy can reach it.
    - text: The kind of host memory
      right: true
      reason: The GPU cannot fetch from memory that the system may move.
hints:
  - The time is in the copies. What are their two ends?
  - The driver first copies `malloc`'s memory to a buffer of its own.
  - Allocate `a`, `b` and `c` with `cudaMallocHost`, and free them with `cudaFreeHost`.
explanation: |
  The system may move pageable memory at any time, so the driver stages it through a pinned buffer,
  and the CPU's copying sets the pace. From pinned memory the GPU fetches directly. Pinned memory is
  host memory; it has nothing to do with `__shared__`.

  This run moved {broken.report.rate} from pageable memory, and {fixed.report.rate} from pinned.

  Pinning is slow itself, so it pays only for buffers that are used again and again.
rule: Pin the host buffers that you copy often.
tools: >-
  Compute Sanitizer reports nothing, since the program is right. Nsight Systems marks each copy as
  pageable or pinned.
teacher_notes: >-
  Compare the totals as well as the rates. With one round, pinning costs more than it saves.
teaches: [pageable-copies]
settings:
  - {name: n, about: Numbers in each vector, min: 1, max: 536870912}
  - {name: rounds, about: Rounds, min: 1, max: 200, sweep: [1, 4, 12]}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [], finding: pageable-copies}
  fixed: {ok: true}
sim: {set: {n: 262144, rounds: 4}}
experiments:
  - title: A single round
    about: "Look at the total: pinning has not paid for itself."
    set: {rounds: 1}
    expect: {broken: {ok: true}, fixed: {ok: true}}
  - title: The original size
    about: Three vectors of 2 GiB each.
    set: {n: 536870912, rounds: 4}
    needs: {memory_mib: 7000}
    expect: {broken: {ok: false, finding: pageable-copies}, fixed: {ok: true}}
trials:
  - {n: 262147, rounds: 4}
  - {n: 1001, rounds: 2, seed: 2}
time_limit: 60
