# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 40
name: bank-conflicts
chapter: Right, and slow
title: Bank conflicts
symptom: A tile in fast memory, and half the speed
topics: [shared memory, bank conflict, matrix, transpose, tile, speed]
story: |
  A kernel turns a matrix's rows into columns. Each block copies a square of 32 x 32 floats, called
  a tile, into shared memory. That is a small, fast memory that one block's threads have in common.
  The block then writes the tile out the other way round.

  Every read and write of the large arrays runs along a row, and the result is right. Yet a
  textbook's kernel, which reads and writes the same elements, is about twice as fast.
predict:
  question: >-
    Shared memory has 32 parts, called banks. Neighbouring floats lie in neighbouring banks, and a
    bank gives one float in each turn. How many turns do 32 threads need to read a column of the
    tile?
  lines: [[5, 13]]
  choices:
    - text: One, since shared memory is fast
      reason: That holds only when each thread's float is in another bank.
    - text: "32"
      right: true
      reason: A row has 32 floats, so a whole column lies in one bank.
    - text: Four, since 32 floats are four pieces of 32 bytes
      reason: Memory from `cudaMalloc` moves in pieces of 32 bytes, but shared memory goes by banks.
hints:
  - The second loop reads `tile[x][y]`, where `x` is `threadIdx.x`.
  - A float's bank is its place in the array, `% 32`. Which banks does one column use?
  - Declare the tile as `tile[32][33]`.
explanation: |
  When several threads of a warp, the 32 that run together, want different floats from one bank,
  they take turns. This is a bank conflict, and each turn is called a wavefront.

  With rows of 33 floats, each row starts one bank later than the row above, so a column crosses all
  32 banks. The extra float is never used. On an H100 GPU, it makes the kernel about twice as fast.

  The broken kernel needs {broken.count.shared-wavefronts} wavefronts, and the fixed one
  {fixed.count.shared-wavefronts}.

  The broken kernel took {broken.kernel} over all its repeats, and the fixed one {fixed.kernel}.
rule: >-
  Where a warp reads down a column of a shared tile, make each row one element longer.
tools: >-
  Compute Sanitizer, NVIDIA's tool for finding faults, reports nothing, since the program is right.
  Nsight Compute is NVIDIA's tool for measuring a kernel. It counts the wavefronts and the
  conflicts, and so does `workbench profile`.
teacher_notes: >-
  Show the profile's picture of the banks before the fix. Ask whether rows of 34 floats would do. They
  leave two threads in every second bank.
teaches: [bank-conflicts]
opens_on: profile
settings:
  - {name: n, about: Rows and columns, min: 1, max: 8192}
  - {name: repeats, about: Launches, min: 1, max: 100}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
claims:
  - {figure: broken.kernel, per: fixed.kernel, at_least: 1.6}
  - {figure: fixed.unchecked, at_most: 0}
expect:
  broken: {ok: false, errors: [], wrong: [], finding: bank-conflicts}
  fixed: {ok: true}
sim: {set: {n: 1024, repeats: 1}}
trials:
  - {n: 256, repeats: 1}
  - {n: 45, repeats: 3, seed: 2}
budgets:
  - {count: shared-wavefronts, at_most: 2, per: ideal-shared-wavefronts}
  - {count: global-load-sectors, at_most: 1.5, per: ideal-global-load-sectors}
  - {count: global-store-sectors, at_most: 1.5, per: ideal-global-store-sectors}
