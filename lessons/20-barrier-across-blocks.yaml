# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 20
name: barrier-across-blocks
chapter: Sums, loops and tables
title: Barrier across blocks
symptom: Right for 256 particles, wrong for more
topics: [barrier, race, syncthreads, blocks, atomic]
story: |
  A program follows particles of dust around a star. Space is divided into cells, and each particle
  needs to know how many particles are in its cell.

  One kernel does this in three phases. It clears the cells' counts. Then each thread adds 1 for its
  particle with `atomicAdd`, which is safe when many threads add at once. Last, each thread reads
  the count of its cell. Between the phases stands `__syncthreads()`, a barrier: a line at which
  threads wait for each other.

  With 256 particles the results are exact. With 100,000, nearly all of them are wrong.
predict:
  question: A thread arrives at `__syncthreads()`. Which other threads does it wait for?
  lines: [[6, 14]]
  choices:
    - text: Every thread of the launch
      reason: >-
        A barrier cannot do that. In a large grid, some blocks do not even start until others have
        ended.
    - text: The threads of its own block
      right: true
      reason: Each block has a barrier of its own, and the blocks run in any order.
    - text: Only its warp, a group of 32 neighbouring threads
      reason: >-
        The barrier for one warp is `__syncwarp()`. `__syncthreads()` waits for more than that.
hints:
  - Look at the launch. What is special about 256 particles?
  - Can one block read the counts before another block has added its particles to them?
  - >-
    Give each phase a call of its own. Clear the cells with `cudaMemset`, count in one kernel, and
    read the counts in a second kernel.
explanation: |
  `__syncthreads()` makes a thread wait only for the threads of its own block. With 256 particles
  there is just one block, so that is enough.

  With more blocks, one may be in the last phase while another has not yet started. So a block reads
  counts that are only half made, or adds to cells that a slower block then clears. A result that
  depends on the threads' timing like this is called a race.

  In this run, {broken.check.met.wrong} of the {broken.check.met.total} results are wrong.

  The fixed program gives each phase a call of its own. `cudaMemset` fills the counts with zeros,
  one kernel counts, and a second kernel reads the counts. The GPU finishes each of these before it
  starts the next, so the end of a kernel acts as a barrier for the whole grid.
rule: >-
  To make all the threads of a grid wait for each other, end the kernel and launch another. Always
  test with many blocks.
tools: >-
  Compute Sanitizer, NVIDIA's tool for finding faults in a running program, reports nothing. The
  barriers are used legally, and its race detector does not watch memory that comes from
  `cudaMalloc`.
teacher_notes: >-
  Sweep `n`, to show one block beside many. Then ask why no GPU could offer this barrier to a grid
  with more blocks than it can run at once. The waiting blocks would never make room for the rest.
teaches: [race]
cure: second-launch
opens_on: results
settings:
  - {name: n, about: Particles, min: 1, max: 2000000, sweep: [256, 10000, 100000]}
  - {name: steps, about: Time steps, min: 1, max: 50}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
claims:
  - {figure: broken.check.met.wrong, per: broken.check.met.total, at_least: 0.8}
  - {figure: fixed.unchecked, at_most: 0}
expect:
  broken: {ok: false, errors: [], wrong: [met], finding: race}
  fixed: {ok: true}
sim: {set: {n: 3000}}
experiments:
  - title: One block
    about: With 256 particles the grid is a single block, so the barrier holds every thread.
    set: {n: 256}
    expect: {broken: {ok: true}, fixed: {ok: true}}
trials:
  - {n: 3000}
  - {n: 100, seed: 2}
  - {n: 1025, steps: 2, seed: 3}
racy: true
