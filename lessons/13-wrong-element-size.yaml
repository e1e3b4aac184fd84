# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 13
name: wrong-element-size
chapter: Covering the data
title: Wrong element size
symptom: Double precision made it worse
story: |
  For more accuracy you change the simulation from `float` to `double`. It compiles without a
  warning, and every call is checked and succeeds.

  The first half of the atoms is more accurate than ever. The second half does not move.
predict:
  question: Why does no copy fail?
  choices:
    - text: Copying part of a buffer is legal
      right: true
      reason: A copy counts bytes, and knows nothing of types.
    - text: The runtime converts floats to doubles
      reason: It never converts anything.
    - text: They do fail, unchecked
      reason: Each is inside `CUDA_CHECK`.
hints:
  - Compare the sizes of the allocations and the copies in the trace.
  - One `float` survived the change.
  - Compute `bytes` with `sizeof *d_pos`.
explanation: |
  The buffers hold 8 bytes an element, and the copies move 4. Half of each input never arrives, so
  the kernel computes on whatever was there, and half of the output never returns.

  Here {broken.check.pos.untouched} of {broken.check.pos.total} coordinates are untouched.
rule: >-
  Compute a buffer's size once, from the pointer's own type, and use it for the allocation and every
  copy.
tools: >-
  Compute Sanitizer's initcheck reports the reads of memory that nothing wrote. The default tool,
  memcheck, reports nothing.
teacher_notes: >-
  Ask what leaving out `sizeof` altogether would look like. `cudaMemset` counts bytes too, which is
  why it cannot set floats to 1.
teaches: [partial-copy]
settings:
  - {name: n, about: Atoms, min: 1, max: 10000000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [pos], finding: partial-copy}
  fixed: {ok: true}
experiments:
  - title: Two atoms
    about: Six coordinates, and exactly three make the trip.
    set: {n: 2}
    expect: {broken: {ok: false, wrong: [pos]}, fixed: {ok: true}}
trials:
  - {n: 3000}
  - {n: 2, seed: 2}
  - {n: 10007, seed: 3}
