# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 13
name: wrong-element-size
chapter: Covering the data
title: Wrong element size
symptom: Double precision made it worse
topics: [copy, sizeof, bytes, double precision]
story: |
  Your program moves a cloud of atoms one step through time, and it is right. For more accuracy you
  change its numbers from `float` to `double`, which is known as double precision.

  It compiles without a warning. Every allocation, copy and launch is checked, and they all succeed.

  The first half of the atoms move just as they should. The second half do not move at all.
predict:
  question: Half of the result is wrong. Why does none of the copies fail?
  lines: [[16, 22], [26, 26]]
  choices:
    - text: Copying only a part of an array is allowed
      right: true
      reason: >-
        `cudaMemcpy` moves as many bytes as you ask for. It cannot know that you meant the whole array.
    - text: CUDA converts between `float` and `double` as it copies
      reason: A copy never converts anything. It moves bytes, and knows nothing of their type.
    - text: They do fail, but nothing checks them
      reason: Each copy is inside `CUDA_CHECK`, which would stop the program with a message.
hints:
  - In the Run step, compare the size of each allocation with the size of each copy.
  - One `float` survived the change to `double`. Where is it?
  - >-
    Compute `bytes` once, as `md.count * sizeof *d_pos`, before the allocations. Use it in every
    allocation and every copy.
explanation: |
  A `double` takes 8 bytes, and a `float` takes 4. The arrays are allocated with 8 bytes for each
  element, but `bytes` is still worked out with `sizeof(float)`. So every copy moves only the first half
  of its array.

  The second half of each input never reaches the device, and the threads there compute with whatever
  the memory happened to hold. You never see their results, because the copy back stops half way too.

  In this run {broken.check.pos.untouched} of {broken.check.pos.total} coordinates still hold their
  starting values on the host.

  The mistake was possible because the size was written in several places. The fixed program works it
  out once, with `sizeof *d_pos`. That is the size of whatever `d_pos` points to, so it stays right if
  the type changes again.
rule: >-
  Work out an array's size in bytes once, from the pointer's own type. Use that one number for the
  allocation and for every copy.
tools: >-
  Compute Sanitizer, NVIDIA's tool that watches a running program for mistakes, reports nothing by
  default. Started as `compute-sanitizer --tool initcheck ./program`, it reports that the kernel reads
  device memory that nothing has written.
teacher_notes: >-
  Ask what the result would look like if `sizeof` were left out altogether: only an eighth of the array
  would travel. `cudaMemset` works in bytes too, which is why it cannot set an array of floats to 1.
opens_on: results
claims:
  - {figure: fixed.unchecked, at_most: 0}
  - {figure: broken.unchecked, at_most: 0}
  - {figure: broken.check.pos.untouched, per: broken.check.pos.total, at_least: 0.5, at_most: 0.5}
teaches: [partial-copy]
settings:
  - {name: n, about: Atoms, min: 1, max: 10000000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [pos], finding: partial-copy}
  fixed: {ok: true}
experiments:
  - title: Two atoms
    about: There are six coordinates, and exactly three of them travel to the device and back.
    set: {n: 2}
    expect: {broken: {ok: false, wrong: [pos]}, fixed: {ok: true}}
    claims:
      - {figure: broken.check.pos.untouched, at_least: 3, at_most: 3}
trials:
  - {n: 3000}
  - {n: 2, seed: 2}
  - {n: 10007, seed: 3}
