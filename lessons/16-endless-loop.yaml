# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 16
name: endless-loop
chapter: Sums, loops and tables
title: Endless loop
symptom: It hangs after the first launch
story: |
  The program prints "launching step 1", and then nothing more, for as long as you care to wait.

  The last thing that it did was to launch a kernel, so you suspect the GPU.
predict:
  question: What is the GPU doing during the hang?
  choices:
    - text: Running the kernel for ever
      reason: The kernel has no loop.
    - text: Waiting at a barrier
      reason: The kernel has none.
    - text: Nothing
      right: true
      reason: Its work and the copy back finished long ago.
hints:
  - Look at the trace. Did the last CUDA call return?
  - The finding names the line that the host was on.
  - The inner loop tests `j` and advances `i`. Make it `j++`.
explanation: |
  Every CUDA call returned. The host is stuck in `update_forces`, where a loop over `j` increments
  `i`. The last message printed shows how far a program came, not where it is.
rule: >-
  Find out which processor is stuck before you debug either. A GPU at 0% and a core at 100% settle
  it.
tools: >-
  Compute Sanitizer hangs with the program. `nvidia-smi` shows an idle GPU, and an interrupt in gdb
  shows the line.
teacher_notes: >-
  Ask for the quickest test of "the kernel hangs". Most CUDA bugs in this course are in host code,
  and this is the plainest.
teaches: [host-hang]
codes: [702]
settings:
  - {name: n, about: Atoms, min: 1, max: 1000000}
  - {name: steps, about: Time steps, min: 1, max: 100}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], finding: host-hang, ending: timed-out}
  fixed: {ok: true}
experiments:
  - title: One atom
    about: With almost no work it takes just as long. Slow and stuck are different things.
    set: {n: 1}
    expect: {broken: {ok: false, ending: timed-out}, fixed: {ok: true}}
trials:
  - {n: 1000}
  - {n: 1, seed: 2}
  - {n: 3001, steps: 2, seed: 3}
time_limit: 1
