# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 32
name: ignored-pitch
chapter: Images and matrices
title: Ignored pitch
symptom: Right at width 512, wrong at width 500
topics: [image, pitch, padding, cudamallocpitch, cudamemcpy2d]
story: |
  CUDA has two functions that are made for images. `cudaMallocPitch` allocates a number of rows, and
  lays them out in the way that suits the GPU. It describes that layout with a number called the pitch.
  `cudaMemcpy2D` copies an image row by row, and takes the pitch of each side.

  You switch your program for negatives over to these two. An image that is 512 pixels wide still
  comes out right. At 500 pixels wide, the last few rows stay as they were, although the grid covers
  the whole image. Every call is checked, and none reports an error.
predict:
  question: >-
    A row of 500 floats takes 2,000 bytes, and `cudaMallocPitch` sets `pitch` to 2,048. How many floats
    after `d_pixels` does row 1 of the image begin?
  lines: [[8, 9], [15, 19]]
  choices:
    - text: "500"
      reason: That is so in the host's array. On the device there is a gap after each row.
    - text: "512"
      right: true
      reason: The pitch is the distance between the starts of two rows, and 2,048 bytes are 512 floats.
    - text: "2,048"
      reason: The pitch is counted in bytes, and a float takes 4 of them.
hints:
  - Compare `row` and `pitch` in the results, at width 500 and at width 512.
  - Both copies are told the pitch. How does the kernel find the start of a row?
  - >-
    Pass `pitch` to the kernel. It is in bytes, so a row begins at
    `(float *)((char *)pixels + row * pitch)`.
explanation: |
  A GPU reads memory best from addresses that are multiples of a round number. So `cudaMallocPitch`
  adds unused bytes, called padding, after each row, until the next row starts at such an address. The
  pitch is the distance in bytes from the start of one row to the start of the next.

  In this run a row takes {broken.report.row}, and the pitch is {broken.report.pitch}.

  ```text
  in memory    [ row 0 ]..[ row 1 ]..[ row 2 ]..[ row 3 ]..
  the kernel   [ row 0 ][ row 1 ][ row 2 ][ row 3 ]
  ```

  The copies put each row in its proper place, but the broken kernel steps by the width, as if there
  were no padding. It falls further behind with each row. It works on padding as if that were pixels,
  and it stops before it reaches the last rows. The pixels that it does reach come out right only
  because a negative treats every pixel alike, wherever it lies.

  Here {broken.check.pixels.untouched} of the {broken.check.pixels.total} pixels were never reached.

  A row of 512 floats needs no padding, so the mistake does not show at that width. The cure casts the
  pointer to `char *` because the pitch is in bytes, and adding to a `float *` would count in floats.
rule: >-
  In memory from `cudaMallocPitch`, step from row to row by the pitch, which is in bytes. Use the width
  only to tell where a row's pixels end.
tools: >-
  Compute Sanitizer is NVIDIA's checker for running programs. Its memcheck tool reports nothing,
  because the padding is part of the allocation. With `--tool initcheck` it looks for reads of memory
  that nothing has written, and it reports the kernel's reads of the padding.
teacher_notes: >-
  Sweep the width, and ask what the widths that work have in common. The pitch depends on the card, so
  a program must never assume it. Expect someone to write `pixels + row * pitch` with no cast, which
  steps four times too far.
teaches: [uninitialized-read]
cure: pitch
opens_on: threads
claims:
  - {figure: broken.unchecked, at_most: 0}
  - {figure: fixed.unchecked, at_most: 0}
  - {figure: broken.report.pitch, at_least: 2048, at_most: 2048}
  - {figure: broken.check.pixels.untouched, per: broken.check.pixels.wrong, at_least: 1}
settings:
  - {name: width, about: Columns of pixels, min: 1, max: 4096, sweep: [500, 512, 513, 1000, 1024]}
  - {name: height, about: Rows of pixels, min: 1, max: 4096}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [pixels], finding: uninitialized-read}
  fixed: {ok: true}
experiments:
  - title: Width 512
    about: A row takes 2,048 bytes and needs no padding, so the broken program is right.
    set: {width: 512}
    expect: {broken: {ok: true}, fixed: {ok: true}}
  - title: Width 513
    about: One more pixel makes the pitch jump to the next round number, and many more rows are missed.
    set: {width: 513}
    expect: {broken: {ok: false, errors: [], wrong: [pixels]}, fixed: {ok: true}}
trials:
  - {width: 200, height: 120}
  - {width: 37, height: 101, seed: 2}
  - {width: 1, height: 1, seed: 3}
  - {width: 513, height: 5, seed: 4}
