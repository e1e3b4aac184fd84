# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 23
name: device-variable-on-host
chapter: Bigger runs, other cards
title: Device variable on the host
symptom: One kernel can use the array, and the next cannot
story: |
  To shorten your argument lists, you make the particle pointer a global `__device__` variable.

  The first kernel still takes it as an argument, and works. The second uses the global, and dies
  with an illegal memory access.
predict:
  question: What does `d_particles` hold inside `update`?
  choices:
    - text: The address from `cudaMalloc`
      reason: That went somewhere else.
    - text: Null
      right: true
      reason: Nothing ever wrote the device's variable.
    - text: A host address
      reason: "`cudaMalloc` gives only device addresses."
hints:
  - The two kernels get the pointer by different routes.
  - Host code cannot touch a `__device__` variable. So what did `cudaMalloc` write to?
  - Allocate into an ordinary pointer, and set the variable with `cudaMemcpyToSymbol`.
explanation: |
  A `__device__` variable has a stand-in on the host, which exists only to name it in calls such as
  `cudaMemcpyToSymbol`. `cudaMalloc` wrote to the stand-in. Passing it as an argument reads the
  stand-in too, so the first kernel works. The second reads the real variable, which is still null.
rule: >-
  From the host, reach a device variable only through the `Symbol` calls. Better still, pass
  pointers as arguments.
tools: >-
  nvcc warns that host code reads a `__device__` variable. Compute Sanitizer's memcheck reports the
  accesses near address 0.
teacher_notes: >-
  Draw two boxes with one name. Ask why the first kernel's success makes this harder to find.
teaches: [device-variable-on-host, bad-symbol-copy]
codes: [13, 700]
settings:
  - {name: n, about: Particles, min: 1, max: 10000000}
  - {name: steps, about: Time steps, min: 0, max: 100}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [700], finding: device-variable-on-host}
  fixed: {ok: true}
experiments:
  - title: No steps
    about: While no kernel names the variable, the stand-in serves.
    set: {steps: 0}
    expect: {broken: {ok: true}, fixed: {ok: true}}
trials:
  - {n: 2000}
  - {n: 1, seed: 2}
  - {n: 5003, steps: 2, seed: 3}
