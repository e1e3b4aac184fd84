# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 21
name: size-overflow
chapter: Bigger runs, other cards
title: Size overflow
symptom: Out of memory, with memory to spare
topics: [overflow, size_t, allocation, out of memory, large arrays]
story: |
  A program models a fluid as many small particles. Each is a struct of 32 bytes, and they all lie
  in one array in device memory.

  It runs well with 60 million particles. With 70 million, `cudaMalloc` fails with the message "out
  of memory".

  Those particles need a little over 2 GiB, where a GiB is about a billion bytes. The GPU has room
  for them.
predict:
  question: >-
    `sph.n` is 70,000,000, and a `Particle` has 32 bytes. `cudaMalloc` takes its size as a `size_t`.
    How many bytes is it asked for?
  lines: [[19, 21]]
  choices:
    - text: "2,240,000,000"
      reason: That is the product, but it is too large for the `int` in which it is stored.
    - text: "2,147,483,647"
      reason: >-
        That is the largest `int`. A larger value does not stop there, but wraps round to a negative
        one.
    - text: About 18 billion billion
      right: true
      reason: >-
        The `int` turns negative. A `size_t` cannot be negative, so it becomes an enormous number.
hints:
  - Look at the list of calls in the run. What size does the failed allocation ask for?
  - What is the largest number that an `int` can hold? Compare it with 70,000,000 times 32.
  - Declare `bytes` as a `size_t` in place of an `int`.
explanation: |
  The multiplication is right. `sizeof` gives a `size_t`, the type that C uses for sizes, which has
  64 bits and is never negative. So the product is worked out in 64 bits.

  The harm comes from storing it in an `int`, which has 32 bits and holds at most 2,147,483,647. A
  value that does not fit is said to overflow. Here 2,240,000,000 becomes -2,054,967,296.
  `cudaMalloc` turns that back into a `size_t`, and gets a request that no GPU can meet.

  Just past 4 GiB the `int` is positive again, but far too small. That is worse: the allocation
  succeeds, and the kernel runs off the end of the array.

  The same trap has other forms. After `int n = 100000000000`, `n` holds 1,215,752,192. And if `i`
  is an `int`, then `i * i` overflows once `i` reaches 46,341.
rule: >-
  Keep every count of bytes in a `size_t`. Keep a large index in a 64-bit type such as `long long`,
  from its first multiplication on.
tools: >-
  Compute Sanitizer, NVIDIA's tool for finding faults in a running program, reports the failed
  allocation but not its size. NVIDIA's compiler, nvcc, warns about the line if you give it the
  options `-Xcompiler -Wconversion`.
teacher_notes: >-
  Have the room work out the largest `n` that works, which is 67,108,863. On the simulator, the
  setting `stride` makes the kernel update only a sample of the particles, so that the run stays
  short.
teaches: [size-overflow, signed-overflow]
codes: [2]
opens_on: summary
settings:
  - {name: n, about: Particles, min: 1, max: 4000000000}
  - {name: stride, about: Updates one particle in this many, min: 1, max: 100000000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
claims:
  - {figure: fixed.unchecked, at_most: 0}
expect:
  broken: {ok: false, errors: [2], finding: size-overflow}
  fixed: {ok: true}
sim: {set: {stride: 100003}}
experiments:
  - title: The last size that works
    about: >-
      These particles take 2,147,483,616 bytes. With one particle more, the count would not fit in
      an `int`.
    set: {n: 67108863}
    needs: {memory_mib: 2600}
    expect: {broken: {ok: true}, fixed: {ok: true}}
  - title: Past 4 GiB
    about: >-
      The `int` is positive again, but too small. The allocation succeeds, and the kernel runs off
      its end.
    set: {n: 140000000}
    needs: {memory_mib: 5000}
    expect: {broken: {ok: false, finding: size-overflow}, fixed: {ok: true}}
trials:
  - {n: 70000000, stride: 100003}
  - {n: 1001, stride: 1, seed: 2}
  - {n: 90000001, stride: 70001, seed: 3}
needs: {memory_mib: 2600}
