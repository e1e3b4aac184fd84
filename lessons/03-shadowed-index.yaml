# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 3
name: shadowed-index
chapter: Five silent failures
title: Shadowed index
symptom: No errors, wrong answers, and slow
story: |
  You made a kernel out of a CPU loop, and this time you check the launch. Every call returns
  `cudaSuccess`.

  Yet nearly every position is wrong, the wrong values change from run to run, and the GPU is slower
  than the loop that it replaced.
predict:
  question: How many times is `pos[0]` updated?
  choices:
    - text: Once, by thread 0
      reason: That was the plan. Look at which `i` the body uses.
    - text: Once by every thread
      right: true
      reason: Each thread runs the whole loop, from element 0.
    - text: Never
      reason: The kernel runs, and the loop starts at 0.
hints:
  - The compiler has a warning for you. Read it.
  - How many variables called `i` does the kernel have?
  - The grid replaces the loop. Change the `for` into `if (i < count)`.
explanation: |
  `for (int i = 0; …)` declares a second `i`, which hides the thread's own. So every thread steps
  every coordinate, and they all race with each other. In CUDA the grid is the loop: a thread does
  one turn of it.

  In this run {broken.check.pos.wrong} of {broken.check.pos.total} coordinates are wrong.

  The broken kernel took {broken.kernel}, and the fixed one {fixed.kernel}.
rule: When a loop becomes a kernel, the loop goes and its body stays. Read the compiler's warnings.
tools: >-
  Compute Sanitizer's four tools report nothing, since racecheck looks only at shared memory. nvcc
  warns that `i` is never referenced.
teacher_notes: >-
  Open the thread map. The fixed program is a diagonal, and the broken one a solid block. Rerun to
  show that the wrong values change.
teaches: [shadowed-index]
settings:
  - {name: n, about: Atoms, min: 1, max: 40000, sweep: [100, 1000, 10000]}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [pos], finding: shadowed-index}
  fixed: {ok: true}
sim: {set: {n: 160}}
experiments:
  - title: Ten atoms
    about: "A tiny input does not hide it: a whole block still runs the loop."
    set: {n: 10}
    expect: {broken: {ok: false, finding: shadowed-index}, fixed: {ok: true}}
trials:
  - {n: 160}
  - {n: 1, seed: 2}
  - {n: 10007, seed: 3}
racy: true
