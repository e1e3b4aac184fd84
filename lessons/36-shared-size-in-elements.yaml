# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 36
name: shared-size-in-elements
chapter: Shared memory
title: Shared memory sized in elements
symptom: Every index is below the width, and one is illegal
topics: [shared memory, dynamic shared memory, extern, image, illegal address]
story: |
  A kernel mirrors an image from left to right. Each block copies one row into shared memory, the
  small, fast memory that its threads have in common, and writes the row back in reverse.

  The width is not known until the program runs. So the array is declared `extern __shared__` with no
  length, and a third number in `<<<>>>` sets its size for each block. This is called dynamic shared
  memory.

  The launch succeeds. Then the copy back fails with error 700, "an illegal memory access was
  encountered". You check every index, and each one lies between 0 and the width.
predict:
  question: The image is 1,024 pixels wide. How many floats does `line` have room for?
  lines: [[5, 9], [20, 20]]
  choices:
    - text: "1,024"
      reason: The launch knows nothing of the array's type, so its third number cannot be a count of floats.
    - text: "256"
      right: true
      reason: The third number is in bytes, and a float takes 4 of them.
    - text: As many as the threads store in it
      reason: The array never grows. Its size is settled when the kernel is launched.
hints:
  - The copy only reports the error, and the kernel caused it. Which is the first thread that goes out of bounds?
  - In what unit does `cudaMalloc` take a size? The third number of a launch uses the same one.
  - Pass `width * sizeof(float)` as the third number of the launch.
explanation: |
  The first two numbers of a launch count blocks and threads, but the third counts bytes. The broken
  launch gives each block one byte for each pixel, where a float needs four. Three quarters of the
  array are missing.

  ```text
  index    0       256                     1024
  line     [ there ][ . . .  missing  . . . ]
  ```

  Neither the compiler nor the launch can notice. The array has no length in the source, and any small
  number of bytes is a legal request. The GPU stops the kernel when a thread reaches outside its
  block's shared memory. The launch has returned by then, so the error comes from the next call that
  waits for the kernel, which is the copy.

  Do not count on getting an error. A GPU hands out shared memory in pieces of a fixed size, so a small
  overrun can land in the spare part of a piece and seem to work.
rule: >-
  The third number of a launch is in bytes. Write it as a count times `sizeof`, as you do for
  `cudaMalloc`.
tools: >-
  Compute Sanitizer is NVIDIA's checker for running programs. Its memcheck tool reports an invalid
  `__shared__` write, with the kernel and the thread, and with the line if you compile with `-lineinfo`.
teacher_notes: >-
  Ask for the unit of each of the three numbers in the launch. Then ask which type of pixel would have
  hidden the mistake: with one byte for each pixel, the broken launch is right. Leaving the third
  number out altogether asks for 0 bytes.
teaches: [out-of-bounds]
cure: shared-bytes
codes: [700]
opens_on: threads
claims:
  - {figure: fixed.unchecked, at_most: 0}
settings:
  - {name: width, about: "Columns of pixels, and threads in a block", min: 1, max: 1024}
  - {name: height, about: "Rows of pixels, and blocks", min: 1, max: 4096}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [700], finding: out-of-bounds}
  fixed: {ok: true}
sim: {set: {height: 48}}
experiments:
  - title: A narrow image
    about: >-
      The array is still a quarter of the size that it needs, but the overrun is small. An H100 lets it
      pass, and gets the right result. The simulator reports it.
    set: {width: 32}
    expect: {fixed: {ok: true}}
  - title: A single row
    about: One block alone fails too, although the GPU has plenty of shared memory to spare.
    set: {height: 1}
    expect: {broken: {ok: false, errors: [700]}, fixed: {ok: true}}
trials:
  - {width: 300, height: 20}
  - {width: 1, height: 1, seed: 2}
  - {width: 37, height: 101, seed: 3}
  - {width: 1024, height: 9, seed: 4}
