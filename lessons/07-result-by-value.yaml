# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 7
name: result-by-value
chapter: Between host and device
title: Result by value
symptom: Zero again, with no failed call
story: |
  One number hardly seems worth a `cudaMalloc` and two copies. So you hand the kernel the `energy`
  variable itself, as you do with `count`.

  No call fails, and the positions are right. The energy is 0.0.
predict:
  question: How many variables called `energy` exist while the kernel runs?
  choices:
    - text: One, which all threads share
      reason: Only memory behind a pointer is shared.
    - text: "Two: the host's and the GPU's"
      reason: There is no one copy for the GPU.
    - text: The host's, and one more for each thread
      right: true
      reason: Arguments are copied, as in any C function.
hints:
  - Would this work if `step` were an ordinary C function?
  - A kernel can give something back only through memory.
  - Allocate a double on the device, zero it, `atomicAdd` to it, and copy it back.
explanation: |
  A kernel's arguments are copied at the launch, and each thread may change its own copy. Nothing
  travels back. A reference would not help either, since it would point into host memory.

  The program printed {broken.check.energy.got} for an energy of {broken.check.energy.want}.
rule: Values go in as arguments. Results come out through device memory.
tools: >-
  Compute Sanitizer reports nothing. The code is legal, and the compiler removes the useless sum.
teacher_notes: Let the room try a plain `*energy +=` as the cure. That leads straight to lesson 15.
teaches: [result-by-value]
settings:
  - {name: n, about: Atoms, min: 1, max: 10000000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [energy], finding: result-by-value}
  fixed: {ok: true}
experiments:
  - title: One atom
    about: "It is no race: three threads lose the sum as surely as ninety thousand."
    set: {n: 1}
    expect: {broken: {ok: false, wrong: [energy]}, fixed: {ok: true}}
trials:
  - {n: 3000}
  - {n: 1, seed: 2}
  - {n: 10007, seed: 3}
