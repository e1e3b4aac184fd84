# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 15
name: racing-sum
chapter: Sums, loops and tables
title: Racing sum
symptom: A different total every time
story: |
  The kinetic energy now lives in device memory. The kernel sets it to zero, and adds each
  coordinate's share, just as the CPU loop did.

  The total is thousands of times too small, and it is not the same twice.
predict:
  question: Roughly what will the total be?
  choices:
    - text: Right, but for rounding
      reason: That needs the additions to happen one at a time.
    - text: The share of one or a few coordinates
      right: true
      reason: Threads overwrite each other's sums, and keep resetting them.
    - text: Exactly zero
      reason: Some thread's addition comes last.
hints:
  - How many threads run `energy[0] = 0`, and when?
  - "`+=` is a read, an addition and a write. What if two threads read at once?"
  - Zero the total from the host with `cudaMemset`, and add with `atomicAdd`.
explanation: |
  There are two races. Every thread resets the total, wiping out what others have added. And `+=`
  reads, adds and writes in separate steps, so threads that read the same old value overwrite each
  other. An atomic makes the three steps one; the reset belongs before the launch.

  This run got {broken.check.energy.got} for an energy of {broken.check.energy.want}.

  Counting particles into cells needs the same cure.
rule: >-
  When many threads update one place, use an atomic or a reduction, and initialize it before the
  launch.
tools: Compute Sanitizer reports nothing. Its racecheck looks only at shared memory.
teacher_notes: >-
  Rerun a few times. Then let the room cure only one of the two races, or have thread 0 do the
  reset, and see it still fail.
teaches: [race]
cure: atomic
settings:
  - {name: n, about: Atoms, min: 1, max: 10000000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [energy], finding: race}
  fixed: {ok: true}
experiments:
  - title: A single warp
    about: Thirty threads in step all read the same zero.
    set: {n: 10}
    expect: {broken: {ok: false, wrong: [energy]}, fixed: {ok: true}}
trials:
  - {n: 3000}
  - {n: 1, seed: 2}
  - {n: 10007, seed: 3}
racy: true
