# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 25
name: built-for-another-card
chapter: Bigger runs, other cards
title: Built for another card
symptom: It worked on the old machine
story: |
  You move a working program, with its build flags, to a machine with a newer card. It compiles. It
  finds the card, allocates and copies.

  The launch fails: "no kernel image is available for execution on the device".
predict:
  question: Why do the allocation and the copies work?
  choices:
    - text: They need none of your device code
      right: true
      reason: Only a launch looks for machine code that fits the card.
    - text: They run in a compatibility mode
      reason: There is none for machine code.
    - text: They fail too, unchecked
      reason: Each is inside `CUDA_CHECK`.
hints:
  - The fault is in no statement.
  - Compare the flags in the second line with the compute capability that the program prints.
  - Change the comment's flags to `-arch=native`.
explanation: |
  `code=sm_75` puts machine code for one family of cards in the program, and nothing else. Another
  family cannot run it, and the launch gives 209. `-arch=native` builds for the card at hand.
  `-arch=sm_75` would work too, since it adds PTX, which the driver compiles for any later card.

  PTX has its own condition: the driver must be as new as the toolkit that wrote it, or the error is
  222.
rule: >-
  The card, the build flags, the toolkit and the driver must agree. Ship PTX as well as machine
  code.
tools: >-
  `cuobjdump --list-elf` shows what a binary holds, and `workbench doctor` what the machine has.
teacher_notes: >-
  The workbench takes architectures from the `nvcc-flags` comment. Note that `nvidia-smi` shows the
  newest CUDA that the driver supports, not the toolkit installed.
teaches: [wrong-architecture]
codes: [209, 222, 35, 98]
settings:
  - {name: n, about: Particles, min: 1, max: 10000000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [209], wrong: [x], finding: wrong-architecture}
  fixed: {ok: true}
experiments:
  - title: One particle
    about: The size makes no difference to this error.
    set: {n: 1}
    expect: {broken: {ok: false, errors: [209]}, fixed: {ok: true}}
trials:
  - {n: 2000}
  - {n: 257, seed: 2}
needs: {cannot_run_sm: 75}
