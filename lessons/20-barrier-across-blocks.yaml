# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 20
name: barrier-across-blocks
chapter: Sums, loops and tables
title: Barrier across blocks
symptom: Right for 256 particles, wrong for more
story: |
  One kernel clears the cells, counts the dust into them, and then uses the counts, with a
  `__syncthreads()` between each phase and the next.

  With 256 particles it is exact. With a hundred thousand, nearly every result is wrong.
predict:
  question: Whom does `__syncthreads()` wait for?
  choices:
    - text: Every thread of the launch
      reason: Some blocks may not even have started.
    - text: The threads of its own block
      right: true
      reason: Blocks run in any order, and know nothing of each other.
    - text: The threads of its own warp
      reason: That is `__syncwarp()`.
hints:
  - What is special about 256?
  - Can one block read the counts before another has added to them?
  - The end of a kernel is the barrier for a whole grid. Clear with `cudaMemset`, count in one kernel, and use the counts in a second.
explanation: |
  A barrier holds one block. Other blocks may be phases ahead, or still waiting for a
  multiprocessor, so they read counts that are half made, or add to cells that are then cleared.
  Launches in one stream do run in order, so each phase needs its own.

  In this run {broken.check.met.wrong} of {broken.check.met.total} results are wrong.
rule: To order all the threads of a grid, end the kernel and launch another. Test with many blocks.
tools: >-
  Compute Sanitizer reports nothing. The barriers are used legally, and the race is in global
  memory.
teacher_notes: >-
  Sweep n. Ask why the hardware cannot offer this barrier to a grid with more blocks than fit on the
  card at once.
teaches: [race]
cure: second-launch
settings:
  - {name: n, about: Particles, min: 1, max: 2000000, sweep: [256, 10000, 100000]}
  - {name: steps, about: Time steps, min: 1, max: 50}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [met], finding: race}
  fixed: {ok: true}
sim: {set: {n: 3000}}
experiments:
  - title: One block
    about: Here the block is the grid, and the barrier is enough.
    set: {n: 256}
    expect: {broken: {ok: true}, fixed: {ok: true}}
trials:
  - {n: 3000}
  - {n: 100, seed: 2}
  - {n: 1025, steps: 2, seed: 3}
racy: true
