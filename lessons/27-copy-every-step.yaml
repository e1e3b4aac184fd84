# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 27
name: copy-every-step
chapter: Right, and slow
title: Copy every step
symptom: A fast kernel in a slow program
topics: [copies, round trip, device memory, timeline, speed]
story: |
  A program follows 200,000 particles of dust around a star, for 200 steps of time. Each step is one
  launch of a kernel that moves every particle a little.

  The results are right, and one launch takes only some millionths of a second.

  Yet the whole program takes many times as long as its 200 kernels together.
predict:
  question: This loop runs 200 times. Where does most of its time go?
  lines: [[15, 20]]
  choices:
    - text: Into starting so many kernels
      reason: Starting a kernel takes only a few millionths of a second.
    - text: Into the copies
      right: true
      reason: The link between the host and the GPU is far slower than the GPU's own memory.
    - text: Into the arithmetic that moves the dust
      reason: All of the arithmetic is inside the kernel, and the kernel is fast.
hints:
  - In the run, compare the time of the kernels with the time of the copies.
  - What does the host do with the dust between one step and the next?
  - Copy the dust to the device once, before the loop. Copy it back once, after the loop.
explanation: |
  After every step, the loop copies the dust to the host. The host does nothing with it, and the
  next step sends the same bytes back. These round trips go over the bus, the link between the host
  and the GPU, which is far slower than the GPU's own memory.

  None of them is needed, because device memory keeps its contents from one launch to the next. The
  fixed program copies once in each direction. On an H100 GPU, with 200 steps, that makes the whole
  program more than three times as fast.

  In this run, the broken program spent {broken.copies} on copies, and {broken.kernel} on kernels.
  The fixed one spent {fixed.copies} on copies.
rule: Keep data on the device for as long as you can. Copy it back only when the host needs it.
tools: >-
  Compute Sanitizer, NVIDIA's tool for finding faults, reports nothing, since the program is right.
  Nsight Systems is NVIDIA's tool that draws a run along a line of time. Its picture of this loop is
  nearly all copies.
teacher_notes: >-
  Ask how much faster the broken program would be with a kernel that took no time at all. Then ask
  how often a real simulation needs to save its particles.
teaches: [round-trips]
opens_on: timeline
settings:
  - {name: n, about: Particles, min: 1, max: 30000000}
  - {name: steps, about: Time steps, min: 1, max: 400, sweep: [1, 20, 200]}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
claims:
  - {figure: broken.total, per: fixed.total, at_least: 3}
  - {figure: broken.copies, per: broken.kernel, at_least: 10}
  - {figure: fixed.unchecked, at_most: 0}
expect:
  broken: {ok: false, errors: [], wrong: [], finding: round-trips}
  fixed: {ok: true}
sim: {set: {n: 4000, steps: 40}}
experiments:
  - title: A single step
    about: Both programs now copy once in each direction, so they do the same work.
    set: {steps: 1}
    expect: {broken: {ok: true}, fixed: {ok: true}}
trials:
  - {n: 2000, steps: 20}
  - {n: 1025, steps: 9, seed: 2}
