# yaml-language-server: $schema=../exercise.schema.json
format: 1
number: 5
name: greyscale
chapter: First steps
title: Turn a colour image grey
topics: [image, 2-d grid, dim3, guard]
idea: |
  An image is a rectangle of dots, called **pixels**. It is stored in a plain array, one row after
  another, so the pixel in a given row and column has the index `row * width + column`.

  Blocks and grids can be rectangles too, which is what the `.x` in `threadIdx.x` is for. `threadIdx`,
  `blockIdx`, `blockDim` and `gridDim` each have a `.y` as well. A grid that uses both is called a
  **2-D grid**, for its two dimensions. We count the columns with x, from left to right, and the rows with
  y, from top to bottom.

  To launch a rectangle, give a `dim3` in place of each number. A `dim3` is a struct of three sizes,
  named `x`, `y` and `z`. You list them in parentheses after the variable's name, and any that you leave out
  is 1.

  ```cuda
  dim3 threads(4, 2);  // each block is 4 threads across and 2 down
  dim3 blocks(3, 2);   // the grid is 3 blocks across and 2 down
  some_kernel<<<blocks, threads>>>(d_image);
  ```

  That grid covers an image that is 10 pixels wide and 3 high:

  ```text
           blockIdx.x  0         1         2
               column  0 1 2 3   4 5 6 7   8 9
  blockIdx.y         ┌─────────┬─────────┬─────────┐
      0       row 0  │ ■ ■ ■ ■ │ ■ ■ ■ ■ │ ■ ■ · · │
              row 1  │ ■ ■ ■ ■ │ ■ ■ ■ ■ │ ■ ■ · · │
                     ├─────────┼─────────┼─────────┤
      1       row 2  │ ■ ■ ■ ■ │ ■ ■ ■ ■ │ ■ ■ · · │
                     │ · · · · │ · · · · │ · · · · │
                     └─────────┴─────────┴─────────┘
             ■ a thread with a pixel    · a spare thread
  ```

  Each thread now has two global indexes. The one from the `.x` variables is its column, and the one from
  the `.y` variables is its row. The number of blocks is rounded up in both directions, so there are spare
  threads on the right and at the bottom, and the guard must test both.

  The limit of 1,024 threads is for the whole block. A common size is 16 x 16, which makes 256.
task: >-
  A colour image comes as three arrays, which say how much red, green and blue each pixel has. Fill in
  the kernel `greyscale`, so that each thread sets one pixel of `grey` to
  `0.3f * red[i] + 0.59f * green[i] + 0.11f * blue[i]`, where `i` is the pixel's index. Then launch it in
  `launch_greyscale`, with enough blocks of 16 x 16 threads to cover the image. The width and the height
  can differ, and need not be multiples of 16.
hints:
  - >-
    This is exercise 2 done twice: once with x, the column and the width, and once with y, the row and
    the height.
  - >-
    The row is `blockIdx.y * blockDim.y + threadIdx.y`, and the column is the same with `.x`. The grid
    needs `width / 16` blocks across and `height / 16` down, both rounded up.
  - >-
    Guard with `if (column < width && row < height)`, and inside it use `int i = row * width + column;`.
    Launch with `dim3 threads(16, 16);` and `dim3 blocks((width + 15) / 16, (height + 15) / 16);`.
takeaway: >-
  For an image, x goes with the column and the width, and y goes with the row and the height. Round up
  and guard in both directions.
settings:
  - {name: width, about: Pixels across, min: 1, max: 4096}
  - {name: height, about: Pixels down, min: 1, max: 4096}
  - {name: seed, about: Chooses the image, min: 0, max: 1000000}
trials:
  - {width: 70, height: 40}
  - {width: 1, height: 1, seed: 2}
  - {width: 17, height: 65, seed: 3}
  - {width: 32, height: 16, seed: 4}
  - {width: 301, height: 203, seed: 5}
budgets: []
