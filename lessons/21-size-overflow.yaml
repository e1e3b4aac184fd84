# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 21
name: size-overflow
chapter: Bigger runs, other cards
title: Size overflow
symptom: Out of memory on a half-empty card
story: |
  Your fluid runs well with 60 million particles. With 70 million, `cudaMalloc` says "out of
  memory".

  They need a little over 2 GiB, and the card has far more than that free.
predict:
  question: How many bytes does `cudaMalloc` get asked for?
  choices:
    - text: "2,240,000,000"
      reason: That is the product, before it is stored.
    - text: "2,147,483,647"
      reason: Integers wrap around; they do not stop at the top.
    - text: About 18 billion billion
      right: true
      reason: The `int` goes negative, and becomes a vast `size_t`.
hints:
  - Look at the size in the trace.
  - What is the largest `int`?
  - Make `bytes` a `size_t`.
explanation: |
  The product is right, since `sizeof` makes it a `size_t`, whatever forums say. Storing it in an
  `int` ruins it: above 2,147,483,647 it turns negative, and `cudaMalloc` takes that as an enormous
  request. Past 4 GiB it turns positive again, and too small, which is worse.

  The same trap has other forms. `int n = 100000000000` holds 1,215,752,192, and `i * i` overflows
  from 46,341 on.
rule: Keep byte counts in `size_t`, and large indices in 64 bits, from the first multiplication on.
tools: >-
  Compute Sanitizer's memcheck reports the failed allocation, and not its size. `-Xcompiler
  -Wconversion` warns of the narrowing.
teacher_notes: >-
  Have the room work out the largest n that works. On the simulator, `stride` updates only a sample
  of the particles.
teaches: [size-overflow, signed-overflow]
codes: [2]
settings:
  - {name: n, about: Particles, min: 1, max: 4000000000}
  - {name: stride, about: Update only every so-manyth particle, min: 1, max: 100000000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [2], finding: size-overflow}
  fixed: {ok: true}
sim: {set: {stride: 100003}}
experiments:
  - title: The last size that works
    about: One particle more, and the count needs 32 bits.
    set: {n: 67108863}
    needs: {memory_mib: 2600}
    expect: {broken: {ok: true}, fixed: {ok: true}}
  - title: Past 4 GiB
    about: The count is positive again. The allocation succeeds, and the kernel runs off its end.
    set: {n: 140000000}
    needs: {memory_mib: 5000}
    expect: {broken: {ok: false, finding: size-overflow}, fixed: {ok: true}}
trials:
  - {n: 70000000, stride: 100003}
  - {n: 1001, stride: 1, seed: 2}
  - {n: 90000001, stride: 70001, seed: 3}
needs: {memory_mib: 2600}
