# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 33
name: missing-barrier
chapter: Shared memory
title: A missing barrier
symptom: Small matrices pass, and large ones do not
topics: [shared memory, matrix, barrier, race, tile, syncthreads]
story: |
  In a product of two matrices, many threads read the same numbers. To save those reads, this kernel
  uses shared memory: a small, fast memory that the threads of one block have in common. An array
  that is declared `__shared__` lives there, and each block has its own.

  A block works in rounds. In each round it copies a square of 32 x 32 numbers, called a tile, from
  each matrix into shared memory. Each thread copies one number of each tile. It then waits at
  `__syncthreads()`, a barrier that no thread passes until the whole block has reached it. After that
  it uses a row of one tile and a column of the other.

  Your tests with small matrices pass. With large ones, some of the results are a little off, and they
  are not the same ones twice.
predict:
  question: >-
    One thread finishes its loop over `k` while others in its block are still in theirs. What does it
    do next?
  lines: [[10, 17]]
  choices:
    - text: It waits at the end of the round for the others
      reason: The end of a loop's body is no barrier. A thread waits only where the code says so.
    - text: It overwrites numbers that the others still need
      right: true
      reason: It starts the next round, and stores into both tiles before it meets a barrier.
    - text: It stores into a fresh pair of tiles, and harms nobody
      reason: The block has one pair of tiles, and uses the same pair in every round.
hints:
  - The program is always right when there is only one round. What happens only from the second round on?
  - The barrier keeps a thread from reading a tile too early. What keeps it from writing the next one too early?
  - Add a second `__syncthreads()` after the loop over `k`, as the last step of each round.
explanation: |
  The threads of a block do not move in step. The GPU runs them in groups of 32, called warps, and one
  warp can be far ahead of another. Only a barrier brings them together.

  ```text
  time -->
  fast warp   | read tile 0 | store tile 1 | wait
  slow warp   | read tile 0 . . . . . . . . . | store tile 1
                              ^ from here, partly tile 1
  ```

  A tile that is used again needs two barriers in each round. The first makes sure that it is full
  before anyone reads it. The second makes sure that everyone has finished with it before anyone
  writes to it again. The broken kernel has only the first, so a slow warp multiplies some numbers
  that belong to the next round.

  This is a race: two threads use the same place, at least one of them writes, and nothing says which
  goes first. In this run {broken.check.c.wrong} of the {broken.check.c.total} results are wrong.

  With one round, no tile is ever overwritten. With a few rounds on a GPU that has little to do, the
  warps may stay close enough together to be right by luck. A test that passes does not show that a
  program has no race.
rule: >-
  When a loop reuses shared memory, put one barrier after the writes and another after the reads.
tools: >-
  Compute Sanitizer is NVIDIA's checker for running programs. With `--tool racecheck` it looks for
  races in shared memory. It names the write and the read here, even at a size where the results come
  out right, and so does the simulator.
teacher_notes: >-
  Sweep `tiles` on a GPU, and ask at which size the program becomes wrong. It has the race from two
  tiles on, whatever the results say. Then ask whether the one barrier could be moved so that it does
  both jobs. It cannot, unless the kernel takes turns between two pairs of tiles.
teaches: [race]
cure: barrier
opens_on: threads
claims:
  - {figure: fixed.unchecked, at_most: 0}
settings:
  - {name: tiles, about: Tiles of 32 along each side of a matrix, min: 1, max: 48, sweep: [1, 2, 4, 12, 20]}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [c], finding: race}
  fixed: {ok: true}
sim: {set: {tiles: 3}}
experiments:
  - title: One tile
    about: There is only one round, so nothing is overwritten and the broken program is right.
    set: {tiles: 1}
    expect: {broken: {ok: true}, fixed: {ok: true}}
  - title: Two tiles
    about: The race is there, but a GPU often gets the right results by luck. The simulator reports it every time.
    set: {tiles: 2}
    expect: {fixed: {ok: true}}
trials:
  - {tiles: 2}
  - {tiles: 1, seed: 2}
  - {tiles: 3, seed: 3}
budgets:
  - {count: global-load-sectors, at_most: 2.5}
racy: true
