# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 29
name: swapped-axes
chapter: Images and matrices
title: Swapped axes
symptom: A stripe of the image does not change
topics: [image, 2-d grid, dim3, coverage]
story: |
  A kernel turns a grey image into its negative, so that dark becomes light and light becomes dark.
  The image is a table of dots, called pixels, and each pixel is a number from 0 for black to 255
  for white. One thread takes each pixel.

  Your test image of 512 x 512 pixels came out perfectly. Then you try a photograph that is 640
  pixels wide and 480 high, and a broad stripe of it stays as it was. Every call is checked, and
  none reports an error.
predict:
  question: The image is 640 pixels wide and 480 high. Which part of it stays as it was?
  lines: [[5, 8], [19, 21]]
  choices:
    - text: A stripe along the bottom
      reason: The grid has 40 blocks along y. That is enough for 640 rows, and the image has only 480.
    - text: A stripe down the right side
      right: true
      reason: The grid has 30 blocks along x, so `col` never gets past 479.
    - text: A stripe down the left side
      reason: Blocks and threads are numbered from 0, so the columns on the left always get threads.
hints:
  - Work out the two numbers in `grid` for this image. What is the largest `col` that any thread gets?
  - The first number in a `dim3` is x, and the second is y. Which of them does the kernel use for columns?
  - Compute the grid's first number from `width`, and its second from `height`.
explanation: |
  In C, a table is written with its rows first, as in `table[row][col]`. A `dim3` goes the other way
  round. Its first number is x, and this kernel uses x for the column. The broken program computes x
  from the height, so its grid has the shape of the image turned on its side.

  ```text
  column 0          480     640
  row 0  +-----------+-------+
         | pixels    |pixels,|
         | with      |but no |
         | threads   |threads|
     480 +-----------+-------+
         | threads,  |
         | no pixels |
     640 +-----------+
  ```

  The guard stops the threads that lie below the image, so they do no harm. Nothing notices the
  pixels that have no thread, because CUDA does not know what a grid is meant to cover.

  In this run {broken.check.pixels.untouched} of the {broken.check.pixels.total} pixels were left as
  they were. On a square image the grid's two numbers are equal, and the mistake cannot show.
rule: >-
  In a `dim3`, x comes first, and x runs across the width. Test with an image that is not square.
tools: >-
  Compute Sanitizer, NVIDIA's checker for running programs, reports nothing. It looks for accesses
  outside an array, and here every access is inside. Only a comparison with a reference shows work
  that was never done.
teacher_notes: >-
  Have the room draw the grid over the image before the run. Point out that the broken grid has just
  as many threads as the fixed one, so counting them proves nothing. Then ask where the stripe will
  be on a tall image, and run that experiment.
teaches: [grid-too-small]
cure: swap-axes
opens_on: threads
claims:
  - {figure: broken.unchecked, at_most: 0}
  - {figure: fixed.unchecked, at_most: 0}
  - {figure: broken.check.pixels.untouched, at_least: 76800, at_most: 76800}
settings:
  - {name: width, about: Columns of pixels, min: 1, max: 4096, sweep: [320, 480, 640, 960]}
  - {name: height, about: Rows of pixels, min: 1, max: 4096}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [pixels], finding: grid-too-small}
  fixed: {ok: true}
experiments:
  - title: A square image
    about: The width and the height are equal, so the broken program is right.
    set: {width: 512, height: 512}
    expect: {broken: {ok: true}, fixed: {ok: true}}
  - title: A tall image
    about: Now the grid is too wide and too short, and the stripe moves to the bottom.
    set: {width: 480, height: 640}
    expect: {broken: {ok: false, errors: [], wrong: [pixels]}, fixed: {ok: true}}
trials:
  - {width: 200, height: 120}
  - {width: 37, height: 101, seed: 2}
  - {width: 1, height: 1, seed: 3}
  - {width: 1001, height: 3, seed: 4}
