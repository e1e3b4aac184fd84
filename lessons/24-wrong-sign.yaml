# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 24
name: wrong-sign
chapter: Bigger runs, other cards
title: Wrong sign
symptom: The orbits will not stay up
story: |
  You rewrite the disk in polar coordinates for the GPU. Dust should circle the star for ever.

  It falls in. You have checked every call, guarded every index and run every sanitizer, and all are
  clean.
predict:
  question: What is most likely at fault?
  choices:
    - text: A race between particles
      reason: Each thread has one particle to itself.
    - text: Single precision
      reason: The CPU's reference uses floats too.
    - text: The formula
      right: true
      reason: The same code would fail on a CPU.
hints:
  - Which quantity should never change? Look at its curve.
  - A particle that coasts past the star gains outward speed. Does it here?
  - The velocity is rotated the wrong way. Swap the two signs in `coast`.
explanation: |
  When the particle moves on by an angle, the axes turn with it, so its velocity must be turned back
  by that angle. The code turns it forward, as it would if the angle rose clockwise. The outward
  push of a circular path becomes an inward one.

  In this run {broken.report.swallowed} particles fell into the star, against
  {fixed.report.swallowed}, and the first one's angular momentum ended at {broken.report.momentum}
  in place of {fixed.report.momentum}.
rule: >-
  Not every bug in a CUDA program is a CUDA bug. Watch a conserved quantity, and keep a CPU
  reference.
tools: No CUDA tool reports anything, and none could.
teacher_notes: >-
  After 23 lessons the room will blame the GPU. Let them, then show the angular momentum.
teaches: [wrong-result]
settings:
  - {name: n, about: Particles, min: 1, max: 100000}
  - {name: steps, about: Time steps, min: 1, max: 1000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [radius, momentum], finding: wrong-result}
  fixed: {ok: true}
experiments:
  - title: One particle
    about: With a single thread at work, nothing parallel is left to blame.
    set: {n: 1}
    expect: {broken: {ok: false}, fixed: {ok: true}}
trials:
  - {n: 100}
  - {n: 1, seed: 2}
  - {n: 257, steps: 100, seed: 3}
plots:
  - {title: The first particle's orbit, x: x, y: y}
  - {title: Its angular momentum, y: momentum}
