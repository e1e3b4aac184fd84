# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 11
name: grid-too-small
chapter: Covering the data
title: Grid too small
symptom: Only some of the atoms move
story: |
  You print the first ten atoms, and they match the CPU. No call fails.

  In the animation, though, one part of the cloud drifts off while the rest hangs frozen in space.
predict:
  question: Which coordinates are left behind?
  choices:
    - text: Every y and z
      reason: Threads take neighbouring elements, whatever those mean.
    - text: The last two thirds of the array
      right: true
      reason: There is a thread for each atom, but an element for each coordinate.
    - text: A different set on each run
      reason: Nothing here depends on timing.
hints:
  - Where in the array does the right part end?
  - Compare the number of threads with the kernel's `count`.
  - Size the grid from `md.count`, not from `md.n`.
explanation: |
  Each thread steps one coordinate, and n atoms have 3n. The grid was sized for n. The guard `i >=
  count` protects against too many threads; nothing protects against too few.

  Here {broken.check.pos.untouched} of {broken.check.pos.total} coordinates are untouched.
rule: >-
  Size the grid from the same number that the kernel's guard uses, and check the end of the array,
  not only its start.
tools: Compute Sanitizer reports nothing, since work that is not done breaks no rule.
teacher_notes: >-
  The thread map shows the bare two thirds. The experiments give the same fault in its two other
  common forms.
teaches: [grid-too-small]
cure: more-blocks
settings:
  - {name: n, about: Atoms, min: 1, max: 10000000}
  - {name: blocks, about: Blocks in the broken program's grid, min: 1, max: 1000000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [pos], finding: grid-too-small}
  fixed: {ok: true}
experiments:
  - title: Rounding down
    about: "90,000 / 256 is 351 blocks, and a tail is left."
    set: {blocks: 351}
    expect: {broken: {ok: false, finding: grid-too-small}}
  - title: A cap of 512 blocks
    about: Enough for a small test, and not for 100,000 atoms.
    set: {n: 100000, blocks: 512}
    expect: {broken: {ok: false, finding: grid-too-small}, fixed: {ok: true}}
trials:
  - {n: 3000}
  - {n: 86, seed: 2}
  - {n: 50021, seed: 3}
