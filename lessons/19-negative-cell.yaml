# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 19
name: negative-cell
chapter: Sums, loops and tables
title: Negative cell
symptom: Dust goes missing after a few steps
topics: [out of bounds, index, remainder, atomic, histogram]
story: |
  A program follows particles of dust as they circle a star. It divides the space around the star
  like a dartboard, into rings and 16 slices, which the code calls sectors. One sector of one ring
  is a cell.

  At every step of time, each thread works out its particle's cell from the particle's distance and
  angle. It adds 1 to that cell's count with `atomicAdd`, which is safe when many threads add at
  once.

  For the first steps, the counts add up to the number of particles. Then the total starts to fall,
  although every particle is still there.
predict:
  question: >-
    `%` gives the remainder of a division. Here it should keep `sector` between 0 and 15. In C, what
    is `-3 % 16`?
  lines: [[7, 10]]
  choices:
    - text: "13"
      reason: That is the answer in Python and in mathematics, but not in C.
    - text: "-3"
      right: true
      reason: In C, the remainder has the sign of the number on the left.
    - text: C does not define it
      reason: C does define it, and the result is negative.
hints:
  - >-
    The dust starts on one side of the star, and moves round it. What is different about its angles
    later on?
  - "`atan2f(y, x)` gives the angle of the point (x, y). What does it give when `y` is negative?"
  - If `angle` is negative, add `2 * PI`, which is one full turn, before you divide.
explanation: |
  `atan2f(y, x)` gives a point's angle, between -π and π. The angle is negative when `y` is
  negative. `%` keeps that sign, so `sector` can be negative too.

  All the dust starts with a positive `y`, so the first steps are right. Once a particle has moved
  round to a negative `y`, it is counted in a cell of the ring before its own. For the first ring of
  the array there is no ring before. The count then goes to memory in front of the array, and is
  lost.

  At the last step, the cells hold {broken.report.counted} of the {broken.setting.n} particles.

  The GPU reported no error, because that memory happened to be usable. If it were not, the kernel
  would stop with error code 700, an illegal memory access. The fixed kernel adds a full turn to a
  negative angle, which gives the same direction as a positive number.
rule: >-
  `%` does not make a negative index safe. Bring the value into range first, and run your tests for
  long enough to reach every case.
tools: >-
  Compute Sanitizer is NVIDIA's tool for finding faults in a running program. Its memory checker,
  memcheck, reports the additions in front of the array. It cannot see those that land in the wrong
  ring, since they are inside the array.
teacher_notes: >-
  The curve shows the step at which the first count is lost. Point out that a total which must never
  change is the cheapest test that a simulation can have.
teaches: [out-of-bounds]
cure: wrap-index
codes: [700]
opens_on: curves
settings:
  - {name: n, about: Particles, min: 1, max: 1000000}
  - {name: steps, about: Time steps, min: 1, max: 100, sweep: [5, 15, 30]}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
claims:
  - {figure: broken.report.counted, per: broken.setting.n, at_most: 0.999}
  - {figure: fixed.unchecked, at_most: 0}
expect:
  broken: {ok: false, errors: [], wrong: [cells], finding: out-of-bounds}
  fixed: {ok: true}
sim: {set: {n: 2000}}
experiments:
  - title: A short test
    about: In five steps no particle gets far enough round the star, so the broken program passes.
    set: {steps: 5}
    expect: {broken: {ok: true}, fixed: {ok: true}}
trials:
  - {n: 500}
  - {n: 257, steps: 60, seed: 2}
plots:
  - {title: Particles counted at each step, y: counted, x_label: step}
