# yaml-language-server: $schema=../exercise.schema.json
format: 1
number: 6
name: blur
chapter: Images and matrices
title: Blur an image
topics: [image, stencil, 2-d grid, edges]
idea: |
  To blur an image, replace each pixel with the average of the 3 x 3 square around it: the pixel itself
  and its eight neighbours. A calculation that reads a fixed pattern of neighbours for each element is
  called a **stencil**. Each thread still writes one pixel, but it now reads up to nine.

  At the border of the image, part of the square is missing. We leave those places out, and divide by
  the number of pixels that are really there.

  ```text
     in the middle       at an edge         in a corner
                                           x x x
    ┌───────────┐      ┌───────────┐        ┌───────────┐
    │ · · · · · │      │ · · · · · │       x│ ■ o · · · │
    │ · o o o · │      │ · · · o o │x      x│ o o · · · │
    │ · o ■ o · │      │ · · · o ■ │x       │ · · · · · │
    │ · o o o · │      │ · · · o o │x       │ · · · · · │
    └───────────┘      └───────────┘        └───────────┘
      divide by 9        divide by 6          divide by 4

    ■ this thread's pixel   o a neighbour   x outside the image
  ```

  So the kernel needs two kinds of test. The guard asks whether the thread has a pixel at all. A second
  test asks whether each neighbour is inside the image, and it must look at the row and the column
  separately. The rows lie end to end in the array, so one step past the end of a row is still a valid
  index: it is the first pixel of the next row.

  The result goes into a second array, because threads run in no fixed order. If they wrote into the
  image that they read, a thread could find that some of its neighbours were already blurred.
task: >-
  Fill in the kernel `blur`, so that each thread sets one pixel of `out` to the average of the 3 x 3
  square around the same pixel of `in`. Count only the pixels that lie inside the image. Then launch it in
  `launch_blur`, with a thread for each pixel. The image can have any shape, down to a single pixel.
hints:
  - >-
    The column, the row, the guard and the launch are the same as in exercise 5. What is new is a pair of
    small loops inside the guard.
  - >-
    Let `r` run from `row - 1` to `row + 1`, and `c` from `column - 1` to `column + 1`. Keep a sum and a
    count. Declare `row`, `column`, `r` and `c` as `int`, since an unsigned number cannot be -1.
  - >-
    Inside the loops, test `r >= 0 && r < height && c >= 0 && c < width`. If that holds, add
    `in[r * width + c]` to a `float sum`, and 1 to `count`. After the loops, store `sum / count` in
    `out[row * width + column]`.
takeaway: >-
  A thread that reads its neighbours needs more than a guard. Test each neighbour's row and column, and
  write the results to a second array.
settings:
  - {name: width, about: Pixels across, min: 1, max: 4096}
  - {name: height, about: Pixels down, min: 1, max: 4096}
  - {name: seed, about: Chooses the image, min: 0, max: 1000000}
trials:
  - {width: 70, height: 40}
  - {width: 1, height: 1, seed: 2}
  - {width: 1, height: 50, seed: 3}
  - {width: 33, height: 2, seed: 4}
  - {width: 131, height: 203, seed: 5}
budgets: []
