# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 6
name: wrong-copy-direction
chapter: Between host and device
title: Wrong copy direction
symptom: The energy is always zero
topics: [copy, cudamemcpy, error checking, atomic]
story: |
  Your kernel moves the atoms correctly. Now you also want their kinetic energy, which is one number
  that says how much motion there is in the whole cloud.

  Each thread works out its coordinate's share with `kinetic`, and adds it to a total in device memory.
  It does so with `atomicAdd(p, x)`, which is `*p += x` done as one unbreakable step, so that threads
  that add at the same moment do not spoil each other's sums.

  The positions are still right. But the program prints an energy of 0.0, however many atoms there are.
predict:
  question: What does `d_energy`, the total on the device, hold when the program prints?
  lines: [[9, 9], [26, 26], [29, 34]]
  choices:
    - text: The right total
      right: true
      reason: The kernel adds it up correctly. The total just never reaches the host.
    - text: Zero, since `atomicAdd` does not work on a `double`
      reason: >-
        It does work on a `double` on today's GPUs. Where it does not, the program does not compile.
    - text: Zero, since the last copy overwrote it
      reason: CUDA refuses that copy, so it changes nothing on either side.
hints:
  - One call in the Run step has an error code other than 0. Which is it?
  - Compare the last copy with the copy just before it. Which way should each of them go?
  - >-
    The energy travels from the device to the host. Write `cudaMemcpyDeviceToHost` in the last copy, and
    put the call inside `CUDA_CHECK`.
explanation: |
  `cudaMemcpy` takes the destination, the source, the size and the direction. In the last copy the
  destination is on the host and the source is on the device, but the direction says
  `cudaMemcpyHostToDevice`. CUDA sees the contradiction, copies nothing, and returns error code 1. This
  is the one copy that the program does not check, so it goes on and prints the zero that `energy`
  started with.

  The program printed {broken.check.energy.got}, where the true energy is {broken.check.energy.want}.

  You can also give the direction as `cudaMemcpyDefault`. CUDA then works it out from the two pointers.

  The fixed program is right, but its way of adding is slow. Every thread calls `atomicAdd` on the same
  number, and those additions must take turns. Here that makes {fixed.check.pos.total} turns, one after
  another. The faster way is a reduction: each block first adds up its own threads' shares, and then
  calls `atomicAdd` once. You will write one in exercise-12.

  The kernel took {fixed.kernel} here. Lesson 7 times the same kernel with and without these additions.
rule: >-
  Check the error code of every copy. The destination comes first, and the direction must agree with the
  two pointers.
tools: >-
  `CUDA_CHECK` around the copy is all that it takes. Compute Sanitizer, NVIDIA's tool that watches a
  running program for mistakes, also reports the failed call.
teacher_notes: >-
  Ask how such a line comes about. Someone copies the line that sends the total to the device, swaps the
  two pointers, and forgets the direction. The experiment shows how the kernel's time grows when every
  thread adds to one number, which leads on to exercise-12.
opens_on: summary
claims:
  - {figure: fixed.unchecked, at_most: 0}
  - {figure: broken.unchecked, at_most: 1}
  - {figure: broken.check.energy.got, at_least: 0, at_most: 0}
teaches: [wrong-copy-direction]
codes: [1, 21]
settings:
  - {name: n, about: Atoms, min: 1, max: 10000000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [1], wrong: [energy], finding: wrong-copy-direction}
  fixed: {ok: true}
experiments:
  - title: A million atoms
    about: >-
      The energy is still exactly 0.0. When a result ignores its input, suspect that it never arrived.
      See also how long the kernel takes, with three million additions taking turns.
    set: {n: 1000000}
    expect: {broken: {ok: false, wrong: [energy]}, fixed: {ok: true}}
trials:
  - {n: 3000}
  - {n: 1, seed: 2}
  - {n: 10007, seed: 3}
