# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 23
name: device-variable-on-host
chapter: Bigger runs, other cards
title: Device variable on the host
symptom: One kernel can use the array, and the next cannot
topics: [device variable, global variable, symbol, null pointer, illegal access]
story: |
  A program models a fluid as many small particles. To shorten your kernels' lists of arguments, you
  make the pointer to the particles a global variable. You mark it `__device__`, so that kernels can
  use it by name.

  The first kernel, `release`, creates the particles. It still takes the pointer as an argument, and
  it works.

  The second kernel, `update`, uses the global variable. It stops with "an illegal memory access",
  which means that it used an address that does not belong to the program.
predict:
  question: >-
    The host passes `&d_particles` to `cudaMalloc`, and the call succeeds. What does `d_particles`
    then hold inside `update`?
  lines: [[4, 4], [11, 14], [21, 21]]
  choices:
    - text: The address that `cudaMalloc` gave
      reason: "`cudaMalloc` stored that address in host memory, where the kernel does not look."
    - text: A null pointer, the address 0
      right: true
      reason: A global variable starts as zero, and nothing ever wrote to the one on the device.
    - text: An address in host memory
      reason: >-
        `cudaMalloc` gives only addresses in device memory, and nothing else sets this variable.
hints:
  - >-
    The two kernels get the pointer in different ways. Which side reads `d_particles` in each case,
    the host or the device?
  - >-
    A `__device__` variable lies in device memory, which host code cannot write to directly. So
    where did `cudaMalloc` store the address?
  - >-
    Allocate into an ordinary pointer, `d_buffer`, and use that in the host's code. Set the variable
    with `cudaMemcpyToSymbol(d_particles, &d_buffer, sizeof d_buffer)`.
explanation: |
  There are two variables with the name `d_particles`. The real one lies in device memory, and
  kernels use it. The compiler also makes a stand-in for it in host memory, so that host code has a
  way to name it.

  `cudaMalloc` is called by the host, so it stored the address in the stand-in. The host also reads
  the arguments of a launch, so `release` got that address, and worked. But `update` reads the real
  variable, which is still a null pointer. The GPU stops it with error code 700.

  CUDA calls the name of a device variable a symbol. The fixed program allocates into an ordinary
  pointer, and then copies that pointer into the real variable with `cudaMemcpyToSymbol`.
rule: >-
  From the host, use a `__device__` variable only through calls such as `cudaMemcpyToSymbol` and
  `cudaMemcpyFromSymbol`. It is simpler still to pass pointers as arguments.
tools: >-
  NVIDIA's compiler, nvcc, warns that host code reads a `__device__` variable. Compute Sanitizer,
  NVIDIA's tool for finding faults in a running program, reports the reads through the null pointer.
teacher_notes: >-
  Draw two boxes with the same name, one on the host and one on the device. Let the room say which
  box each line uses. Then ask why the first kernel's success makes the fault harder to find.
teaches: [device-variable-on-host, bad-symbol-copy]
codes: [13, 700]
opens_on: summary
settings:
  - {name: n, about: Particles, min: 1, max: 10000000}
  - {name: steps, about: Time steps, min: 0, max: 100}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
claims:
  - {figure: fixed.unchecked, at_most: 0}
expect:
  broken: {ok: false, errors: [700], finding: device-variable-on-host}
  fixed: {ok: true}
experiments:
  - title: No steps
    about: >-
      `update` is never launched, so no kernel reads the real variable, and the broken program
      passes.
    set: {steps: 0}
    expect: {broken: {ok: true}, fixed: {ok: true}}
trials:
  - {n: 2000}
  - {n: 1, seed: 2}
  - {n: 5003, steps: 2, seed: 3}
