# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 6
name: wrong-copy-direction
chapter: Between host and device
title: Wrong copy direction
symptom: The energy is always zero
story: |
  The atoms move correctly now, so you add up their kinetic energy on the GPU, with an atomic sum.

  The positions are still right. The energy is 0.0, for any number of atoms.
predict:
  question: What does the device's `d_energy` hold when the program prints?
  choices:
    - text: The right total
      right: true
      reason: The kernel is fine. The total never reaches the host.
    - text: Zero, since atomics do not work on doubles
      reason: They have since compute capability 6.0.
    - text: Zero, since the last copy overwrote it
      reason: That copy is refused, so it changes nothing.
hints:
  - One call fails. Which?
  - Compare the last copy with the one above it.
  - The energy travels from the device to the host. Say `cudaMemcpyDeviceToHost`, and check the code.
explanation: |
  The last copy names a host destination and a device source, but says `cudaMemcpyHostToDevice`. The
  runtime sees the contradiction, copies nothing and returns 1. Nobody reads that, so the host's
  variable keeps its first value.

  The program printed {broken.check.energy.got} for an energy of {broken.check.energy.want}.
rule: >-
  Check the code of every copy. The destination comes first, and `cudaMemcpyDefault` lets the
  pointers decide.
tools: Compute Sanitizer's memcheck reports the failed call. So does checking its code.
teacher_notes: >-
  Ask how the line came to be. It was copied from the upload, and two of its three directional parts
  were changed.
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
    about: A result that ignores its input was never delivered.
    set: {n: 1000000}
    expect: {broken: {ok: false, wrong: [energy]}, fixed: {ok: true}}
trials:
  - {n: 3000}
  - {n: 1, seed: 2}
  - {n: 10007, seed: 3}
