# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 22
name: unchecked-allocation
chapter: Bigger runs, other cards
title: Unchecked allocation
symptom: A trusted kernel crashes on a larger run
topics: [allocation, out of memory, error code, null pointer, chunks]
story: |
  A program models a fluid as many small particles, with one thread for each. Its kernel has run
  without trouble for weeks.

  Today you raise the number of particles, and the program stops with the message "an illegal memory
  access was encountered". That means that a kernel used an address which does not belong to the
  program.

  You suspect the way that the kernel computes its index, but you can find no fault in it.
predict:
  question: The run is now much larger than before. Which of these calls is the first to fail?
  lines: [[17, 24]]
  choices:
    - text: The wait, `cudaDeviceSynchronize`
      reason: >-
        It does fail, but it is only the first of these calls whose error code the program reads.
    - text: The launch
      reason: Its grid and its block are within the limits, so the GPU accepts it.
    - text: An allocation
      right: true
      reason: >-
        `cudaMalloc` returns error code 2, out of memory. The pointer stays null, and the program
        goes on.
hints:
  - Read the list of calls in the run from the top. Which is the first with a code other than 0?
  - The particles do not fit in device memory. Do they all have to be there at the same time?
  - >-
    Put `CUDA_CHECK` around each allocation. Allocate room for only a part of the particles, and
    launch the kernel once for each part, with its `first` and its `count`.
explanation: |
  The program asks for more memory than the GPU has. `cudaMalloc` says so by returning error code 2,
  but the program never reads that code.

  This run has {broken.setting.n} particles, and each takes 32 bytes.

  So `d_particles` is still a null pointer, the address 0, when the kernel gets it. The kernel
  writes there, and is stopped with error code 700, an illegal memory access. The message that you
  saw was about this second error, which only follows from the first.

  The fixed program checks every call, so a failure is reported on the line where it happens. That
  alone would not make the particles fit. So it also allocates room for one part of them, called a
  chunk, and uses that room for each chunk in turn.
rule: >-
  Check every allocation. When a program has several errors, look for the first one, since the
  others often follow from it.
tools: >-
  Compute Sanitizer is NVIDIA's tool for finding faults in a running program. Its memory checker,
  memcheck, reports the failed allocation first, and then the writes through the null pointer.
teacher_notes: >-
  The default size is a quarter more than the GPU holds, so the lesson fails on any GPU. Compare the
  two errors. After code 2 a program can go on, and ask for less. Code 700 is sticky, which means
  that every later call fails with it too.
teaches: [failed-allocation]
codes: [2, 700]
opens_on: summary
settings:
  - {name: n, about: Particles, min: 1, max: 100000000000}
  - {name: stride, about: Updates one particle in this many, min: 1, max: 100000000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
claims:
  - {figure: fixed.unchecked, at_most: 0}
expect:
  broken: {ok: false, errors: [2, 700], finding: failed-allocation}
  fixed: {ok: true}
sim: {set: {stride: 400009}}
experiments:
  - title: A size that fits
    about: The allocation succeeds, so the missing check does no harm, and nobody notices it.
    set: {n: 1000000}
    expect: {broken: {ok: true}, fixed: {ok: true}}
trials:
  - {n: 400000000, stride: 400009}
  - {n: 1001, stride: 1, seed: 2}
needs: {memory_mib: 1000}
