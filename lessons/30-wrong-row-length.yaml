# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 30
name: wrong-row-length
chapter: Images and matrices
title: Wrong row length
symptom: Upright bars come out slanted
topics: [image, matrix, index, row-major]
story: |
  This kernel reads a grey image and writes its negative into a second image. The test image shows
  five upright bars. At 400 x 400 pixels the result is right.

  Then you make the image one pixel wider, and the bars lean over:

  ```text
  You expect        You get
  @@##++::..        @@##++::..
  @@##++::..        ..@@##++::
  @@##++::..        ::..@@##++
  ```

  Every call is checked, and none reports an error.
predict:
  question: The image is 401 pixels wide and 400 high. Which rows of the result are right?
  lines: [[4, 10]]
  choices:
    - text: Only the top row
      right: true
      reason: In row 0 the multiplication gives 0. Each later row is read one more pixel too early.
    - text: All but the bottom row
      reason: The mistake does not wait until the end. Row 1 is already read from the wrong place.
    - text: None of them
      reason: In the top row `row` is 0, so it does not matter what it is multiplied by.
hints:
  - The pixels are stored row after row. At which index does row 1 begin?
  - To reach a row, you skip all the rows above it. How many pixels does each of those hold?
  - The read from `in` must multiply `row` by `width`, as the write to `out` does.
explanation: |
  Memory has no rows. It is one long line, and an image is stored in it row after row, which is called
  row-major order. To reach a row, you skip all the rows above it. Each of them is as long as the
  image is wide. The height says how many rows there are, and has no place in an index.

  Here is an image that is 4 wide and 3 high:

  ```text
  index            0 1 2 3 4 5 6 7 8 9 10 11
  the real rows    [row 0] [row 1] [ row 2 ]
  row * height     0     3     6
  ```

  The broken kernel begins to read row 1 one pixel too early, row 2 two pixels too early, and so on.
  Each row slides a little further than the one above it, so upright bars lean. The Output pane has a
  small picture of each result.

  In this run {broken.check.out.wrong} of the {broken.check.out.total} pixels are wrong. While the
  image is wider than it is high, the wrong index is too small and stays inside the array. That is why
  nothing reports it.
rule: >-
  The element in a row and a column is at `row * width + col`. If an image comes out slanted, some
  code has the wrong length for a row.
tools: >-
  Compute Sanitizer, NVIDIA's checker for running programs, reports nothing on a wide image, since
  every read is inside the array. On a tall image its memcheck tool reports a read past the end.
  `workbench why 30` shows which element of the input went into a wrong pixel.
teacher_notes: >-
  Show the two pictures in the Output pane, and ask which way the bars would lean if the image were
  one pixel higher than wide. Suggest computing the index once and giving it a name, so that the read
  and the write cannot disagree.
teaches: [wrong-result]
opens_on: output
claims:
  - {figure: broken.unchecked, at_most: 0}
  - {figure: fixed.unchecked, at_most: 0}
  - {figure: broken.check.out.wrong, per: broken.check.out.total, at_least: 0.9}
settings:
  - {name: width, about: Columns of pixels, min: 1, max: 4096, sweep: [400, 401, 402, 640]}
  - {name: height, about: Rows of pixels, min: 1, max: 4096}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [out], finding: wrong-result}
  fixed: {ok: true}
experiments:
  - title: A square image
    about: The width and the height are equal, so the broken program is right.
    set: {width: 400}
    expect: {broken: {ok: true}, fixed: {ok: true}}
  - title: A tall image
    about: >-
      The index is now too large, so the bars lean the other way. The last row is read from beyond
      the end of the array.
    set: {width: 399}
    expect: {broken: {ok: false}, fixed: {ok: true}}
trials:
  - {width: 200, height: 120}
  - {width: 37, height: 101, seed: 2}
  - {width: 1, height: 1, seed: 3}
  - {width: 1001, height: 3, seed: 4}
