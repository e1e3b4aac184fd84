# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 19
name: negative-cell
chapter: Sums, loops and tables
title: Negative cell
symptom: Dust goes missing after a few steps
story: |
  You count the dust of a disk into cells, by ring and by sector. For the first steps the counts add
  up to the number of particles.

  Then the total starts to fall, though no particle has left the disk.
predict:
  question: In C++, what is `-3 % 16`?
  choices:
    - text: "13"
      reason: That is Python's answer, and mathematics'.
    - text: "-3"
      right: true
      reason: The remainder takes the sign of the left side.
    - text: Undefined
      reason: It is well defined, and negative.
hints:
  - Where is the cloud when the counts start to go wrong?
  - What range does `atan2f` return?
  - Add `2 * PI` to a negative angle before you divide.
explanation: |
  `atan2f` is negative below the x axis, and `%` keeps the sign. The cloud starts above the axis, so
  all is well until it has gone half way round. Then negative sectors count into the ring before,
  and in the first ring they fall off the front of the array. With other memory there, the kernel
  would fault.

  At the last step the cells hold {broken.report.counted} of {broken.setting.n} particles.
rule: >-
  `%` does not make an index safe. Bring the value into range first, and test long enough to reach
  every case.
tools: >-
  Compute Sanitizer's memcheck reports the atomics before the array's start, and not those in the
  wrong ring.
teacher_notes: >-
  The curve shows when the first particle crosses the axis. A conserved total is the cheapest test
  that a simulation has.
teaches: [out-of-bounds]
cure: wrap-index
codes: [700]
settings:
  - {name: n, about: Particles, min: 1, max: 1000000}
  - {name: steps, about: Time steps, min: 1, max: 100, sweep: [5, 15, 30]}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [cells], finding: out-of-bounds}
  fixed: {ok: true}
sim: {set: {n: 2000}}
experiments:
  - title: A short test
    about: In five steps no particle reaches the axis.
    set: {steps: 5}
    expect: {broken: {ok: true}, fixed: {ok: true}}
trials:
  - {n: 500}
  - {n: 257, steps: 60, seed: 2}
plots:
  - {title: Particles counted at each step, y: counted}
