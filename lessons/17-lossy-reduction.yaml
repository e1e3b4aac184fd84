# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 17
name: lossy-reduction
chapter: Sums, loops and tables
title: Lossy reduction
symptom: The tracked energy drifts from the true one
story: |
  To save time, each block adds up its changes in energy with a textbook reduction, and you keep a
  running total.

  The spins match the CPU exactly. The running total does not, and it is the same wrong number on
  every run.
predict:
  question: Each of 48 threads gives the reduction a 1. What comes out?
  choices:
    - text: "48"
      reason: That needs every halving to be exact.
    - text: "47"
      reason: The value that is lost is already a sum of many.
    - text: "32"
      right: true
      reason: "24, 12, 6, 3, and then 3 / 2 is 1, which drops a third."
hints:
  - The error is the same on every run, so it is no race. Follow `half` by hand.
  - When three partial sums are left, which of them are added?
  - Start `half` at 32, and add only where `me + half < THREADS`.
explanation: |
  Halving works only for powers of two. With 48 threads it comes to three partial sums, adds the
  second to the first, and forgets the third, which holds the shares of 16 threads.

  Here 48 ones sum to {broken.check.ones.got}, and {broken.check.energy.wrong} of
  {broken.check.energy.total} logged energies are wrong.
rule: Test a reduction on all ones, at the block size that you really use.
tools: Compute Sanitizer reports nothing. The barriers are right, and every access is in bounds.
teacher_notes: >-
  Do it with people, six of them. In the thread map of `part`, one partial sum is written and never
  read.
teaches: [unread-partial-result]
settings:
  - {name: n, about: Spins along each side, min: 24, max: 1200}
  - {name: sweeps, about: Sweeps, min: 1, max: 500}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [energy, ones], finding: unread-partial-result}
  fixed: {ok: true}
sim: {set: {n: 48, sweeps: 20}}
experiments:
  - title: A single sweep
    about: A third of the first change is already missing.
    set: {sweeps: 1}
    expect: {broken: {ok: false, wrong: [energy, ones]}, fixed: {ok: true}}
trials:
  - {n: 48, sweeps: 4}
  - {n: 24, sweeps: 3, seed: 2}
plots:
  - {title: Tracked minus true energy, y: drift}
