# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 27
name: copy-every-step
chapter: Right, and slow
title: Copy every step
symptom: A fast kernel in a slow program
story: |
  The dust's orbits are right, and the kernel takes microseconds.

  Yet the whole run is hardly faster than it was on the CPU.
predict:
  question: Where does the time go?
  choices:
    - text: Into starting so many kernels
      reason: A launch costs a few microseconds.
    - text: Into the copies
      right: true
      reason: The bus is far slower than the GPU's own memory.
    - text: Into the square roots
      reason: The arithmetic is all inside the kernel's time.
hints:
  - Compare the time bars for the kernel and the copies.
  - What does the host do with the dust between two steps?
  - Upload once before the loop, and download once after it.
explanation: |
  Device memory keeps its contents between launches. The loop fetches the dust only to send the same
  bytes back, over a bus that is much slower than the memory that the kernel works in.

  The copies took {broken.copies} around {broken.kernel} of kernels. Out of the loop they take
  {fixed.copies}.
rule: Keep data on the device for as long as you can, and copy when the host needs it.
tools: >-
  Compute Sanitizer reports nothing, since the program is right. A timeline from Nsight Systems is
  nearly all copies.
teacher_notes: >-
  Ask how much faster the program would be with a kernel that took no time. Then ask how often a
  real simulation needs a snapshot.
teaches: [round-trips]
settings:
  - {name: n, about: Particles, min: 1, max: 30000000}
  - {name: steps, about: Time steps, min: 1, max: 400, sweep: [1, 20, 200]}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [], finding: round-trips}
  fixed: {ok: true}
sim: {set: {n: 4000, steps: 40}}
experiments:
  - title: A single step
    about: The two programs now do the same thing.
    set: {steps: 1}
    expect: {broken: {ok: true}, fixed: {ok: true}}
trials:
  - {n: 2000, steps: 20}
  - {n: 1025, steps: 9, seed: 2}
