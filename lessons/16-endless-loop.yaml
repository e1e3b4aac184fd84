# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 16
name: endless-loop
chapter: Sums, loops and tables
title: Endless loop
symptom: It hangs after the first launch
topics: [hang, loop, host code, debugging]
story: |
  A program follows some atoms through four steps of time. In each step a kernel moves the atoms,
  and then the host works out the forces that push them in the next step.

  The program prints "launching step 1", and then nothing more, however long you wait. A program
  that never ends like this is said to hang.

  Its last message was about a launch, so you suspect the GPU.
predict:
  question: >-
    These are the kernel's body and the heart of the host's loop. What is the GPU doing while the
    program hangs?
  lines: [[5, 9], [33, 36]]
  choices:
    - text: It is running the kernel for ever
      reason: The kernel has no loop, so every thread reaches its end.
    - text: Its threads are waiting for each other
      reason: No line of this kernel makes one thread wait for another.
    - text: Nothing at all
      right: true
      reason: The kernel and the copy back both finished long ago. It is the host that is stuck.
hints:
  - Look at the list of calls in the run. Did the last CUDA call return?
  - What does the host do after the copy back? Follow that function's two loops by hand.
  - The inner loop of `update_forces` tests `j`, but it advances `i`. Change its `i++` to `j++`.
explanation: |
  Every CUDA call returned, including the copy back, which waits for the kernel. So the GPU had
  finished its work.

  The host is stuck in `update_forces`. The inner loop runs while `j < 3`, but it adds 1 to `i` in
  place of `j`. So `j` stays 0, and the loop never ends.

  The last message that a program printed tells you only that it came that far. It may have gone a
  long way further before it got stuck.
rule: >-
  When a program hangs, first find out whether the host or the GPU is stuck. If the GPU is idle and
  one CPU core is fully busy, look at the host's code.
tools: >-
  Compute Sanitizer, NVIDIA's tool for finding faults in a running program, hangs along with the
  program. The command `nvidia-smi` shows how busy the GPU is, and here it is idle. If you run the
  program in the debugger `gdb` and press Ctrl-C, it shows the line that the host is on.
teacher_notes: >-
  Ask for the quickest way to test the claim that the kernel hangs. One is to print a message after
  the copy back. Many faults in CUDA programs lie in the host's code, and this is the plainest of
  them.
teaches: [host-hang]
codes: [702]
opens_on: summary
settings:
  - {name: n, about: Atoms, min: 1, max: 1000000}
  - {name: steps, about: Time steps, min: 1, max: 100}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
claims:
  - {figure: fixed.unchecked, at_most: 0}
expect:
  broken: {ok: false, errors: [], finding: host-hang, ending: timed-out}
  fixed: {ok: true}
experiments:
  - title: One atom
    about: >-
      With almost no work to do, the program still never ends. So it is stuck, and not merely slow.
    set: {n: 1}
    expect: {broken: {ok: false, ending: timed-out}, fixed: {ok: true}}
trials:
  - {n: 1000}
  - {n: 1, seed: 2}
  - {n: 3001, steps: 2, seed: 3}
time_limit: 1
