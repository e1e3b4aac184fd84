# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 25
name: built-for-another-card
chapter: Bigger runs, other cards
title: Built for another card
symptom: It worked on the old machine
topics: [compute capability, ptx, architecture, nvcc flags, driver]
story: |
  A small program moves dust around a star, and it has always worked. You take it to a machine with
  a newer GPU, and build it in the same way as before.

  NVIDIA's compiler is called nvcc, and the options that it is given are called flags. The workbench
  takes them from the comment that starts with `nvcc-flags`.

  The program compiles. It finds the GPU, allocates memory and copies the dust there. Then the
  launch fails, with the message "no kernel image is available for execution on the device".
predict:
  question: The launch fails on the new GPU. Why do the allocation and the copies still work?
  lines: [[2, 2], [17, 22]]
  choices:
    - text: They need none of the program's kernels
      right: true
      reason: >-
        CUDA carries them out by itself. Only a launch needs your kernel in a form that this GPU can
        run.
    - text: The new GPU imitates the old one for them
      reason: A GPU has no such mode, and these calls do not need one.
    - text: They fail too, but nothing checks them
      reason: Each of them is inside `CUDA_CHECK`, which would stop the program.
hints:
  - No statement of the program is wrong. Look at how it is built.
  - >-
    The program prints the GPU's version number, called its compute capability. `sm_75` in the flags
    stands for version 7.5. Are they the same?
  - >-
    Change the comment's flags to `-arch=native`, which builds for the GPU in this machine. Add
    `-gencode arch=compute_75,code=compute_75`, so that the program runs on other GPUs too.
explanation: |
  Every GPU has a version number, called its compute capability, and each family of GPUs has its own
  machine code. The flag `code=sm_75` puts machine code for version 7.5 into the program, and
  nothing else. A GPU of another family cannot run it, so the launch fails with error code 209. The
  "kernel image" in the message is that machine code.

  A program can also carry its kernels as PTX, a language that belongs to no one family. The driver,
  which is NVIDIA's software that controls the GPU, turns PTX into machine code when the program
  runs.

  The fixed program carries both. `-arch=native` gives machine code for the GPU in this machine.
  `-gencode arch=compute_75,code=compute_75` adds PTX, which suits any GPU of version 7.5 or later.
  In these flags, `sm_` means machine code, and `code=compute_` means PTX.

  PTX has one condition. The driver must be at least as new as the compiler that wrote the PTX. If
  it is older, the launch fails with error code 222.
rule: Build machine code for the GPUs that you have, and add PTX for those that come later.
tools: >-
  NVIDIA's `cuobjdump --list-elf` lists the machine code in a program's file, and
  `cuobjdump --list-ptx` lists its PTX. `workbench doctor` shows this machine's GPU, driver and
  compiler.
teacher_notes: >-
  Ask why `-arch=sm_75` works where `code=sm_75` does not. It is short for both machine code and
  PTX. Point out that the CUDA version which `nvidia-smi` prints is the newest that the driver
  supports, and not that of the installed compiler.
teaches: [wrong-architecture]
codes: [209, 222, 35, 98]
opens_on: summary
settings:
  - {name: n, about: Particles, min: 1, max: 10000000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
claims:
  - {figure: fixed.unchecked, at_most: 0}
expect:
  broken: {ok: false, errors: [209], wrong: [x], finding: wrong-architecture}
  fixed: {ok: true}
experiments:
  - title: One particle
    about: The launch fails in the same way, so the size of the run has nothing to do with it.
    set: {n: 1}
    expect: {broken: {ok: false, errors: [209]}, fixed: {ok: true}}
trials:
  - {n: 2000}
  - {n: 257, seed: 2}
needs: {cannot_run_sm: 75}
