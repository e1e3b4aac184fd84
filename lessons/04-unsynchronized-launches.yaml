# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 4
name: unsynchronized-launches
chapter: Five silent failures
title: Unsynchronized launches
symptom: Fast for 500 steps, then a cliff
story: |
  Your simulation of a magnet makes two launches for each sweep, and you time every sweep on the
  host.

  The first five hundred take a few microseconds each. Then, always at about the same step, they
  become a hundred times slower. And after the program prints "done", it sits there for a while
  before it ends.
predict:
  question: What changes near step 512?
  choices:
    - text: The GPU heats up and slows its clock
      reason: That would come gradually, and not at the same step each time.
    - text: The magnet reaches a state that is harder to compute
      reason: Every sweep does the same work.
    - text: Nothing on the GPU; the host starts to wait
      right: true
      reason: The queue of launches is full, so each new one waits for a place.
hints:
  - What has happened by the time that a launch returns?
  - Look at the timeline. Where is the GPU when the program prints "done"?
  - Call `cudaDeviceSynchronize()` before you stop the timer.
explanation: |
  A launch only puts work in a queue. The early steps time that, and nothing else. Once the queue is
  full, each launch waits for an older one to finish, and the steps show the GPU's true pace. When
  the loop ends a whole queue of work is still to do, so the total is false too.

  In this run the queue was full after {broken.stall} launches, at two a sweep.

  The broken program claims {broken.report.claimed}, and the fixed one {fixed.report.claimed}.
  Waiting makes the time honest, not shorter: the kernels took {broken.kernel} and {fixed.kernel}.
rule: Wait for the device before you read a host clock, or time with CUDA events.
tools: >-
  Compute Sanitizer reports nothing, since nothing is illegal. Nsight Systems shows the host running
  ahead of the GPU.
teacher_notes: >-
  Show the curve first and collect theories. Both programs have the cliff; only the total differs.
  With 200 sweeps the cliff vanishes and the claim is at its most absurd.
teaches: [unwaited-work]
codes: [600]
settings:
  - {name: n, about: Spins along each side, min: 24, max: 4800}
  - {name: sweeps, about: Sweeps of two launches each, min: 1, max: 20000}
  - {name: hits, about: Tries for each spin in a sweep, min: 1, max: 200}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [], finding: unwaited-work}
  fixed: {ok: true}
sim: {set: {n: 24, sweeps: 600, hits: 1}}
experiments:
  - title: Stop before the cliff
    about: The queue never fills, and the claimed time is almost nothing.
    set: {sweeps: 200}
    expect: {broken: {ok: false, finding: unwaited-work}, fixed: {ok: true}}
  - title: "The original 2,000 sweeps"
    about: The cliff stays put, and the claim is short by the same amount.
    set: {sweeps: 2000}
    expect: {broken: {ok: false, finding: unwaited-work}, fixed: {ok: true}}
trials:
  - {n: 24, sweeps: 20, hits: 1}
  - {n: 48, sweeps: 3, hits: 2, seed: 2}
plots:
  - {title: Host time for each sweep, y: step, log_y: true}
