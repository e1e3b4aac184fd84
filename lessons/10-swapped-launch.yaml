# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 10
name: swapped-launch
chapter: Covering the data
title: Swapped launch
symptom: It fails in three ways, depending on n
story: |
  Your card has 448 cores, so you divide the work by 448. With a middling number of atoms the result
  is nearly right, but for a few at the end.

  With many atoms nothing moves. With very few, the program dies of a "Floating point exception".
predict:
  question: In `step<<<width, groups>>>`, which number is held to 1,024?
  choices:
    - text: "`width`"
      reason: The first number counts blocks, and may be huge.
    - text: "`groups`"
      right: true
      reason: The second counts a block's threads, and here it grows with n.
    - text: Their product
      reason: A grid may hold billions of threads.
hints:
  - Which of the two numbers should grow with the data?
  - The order is `<<<blocks, threads>>>`. And what does the division do with a remainder?
  - Launch `(md.count + width - 1) / width` blocks of `width` threads.
explanation: |
  The launch makes 448 blocks, and lets the block's size grow with the data. Below 448 coordinates
  that size is 0, and from 459,200 on it is over 1,024: both are refused. In between the launch is
  legal, but the division rounds down and drops a tail.

  In this run {broken.check.pos.wrong} of {broken.check.pos.total} coordinates are wrong.

  "Floating point exception" is the host's name for an integer division by zero. The number of cores
  has no place in a launch.
rule: Fix the block's size, and let the number of blocks grow with the data, rounded up.
tools: Compute Sanitizer's memcheck reports the refused launch, and nothing for the dropped tail.
teacher_notes: >-
  Sweep n and have the room explain each row. At 448 atoms the division is exact, which is how such
  a program passes its first test.
teaches: [swapped-launch]
codes: [1, 9]
settings:
  - {name: n, about: Atoms, min: 1, max: 10000000, sweep: [100, 448, 30000, 160000]}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [1], wrong: [pos], finding: swapped-launch}
  fixed: {ok: true}
experiments:
  - title: Too few atoms
    about: Blocks of 0 threads, and then a division by zero on the host.
    set: {n: 100}
    expect: {broken: {ok: false, errors: [1], ending: crashed}, fixed: {ok: true}}
  - title: In between
    about: No error, and the last few coordinates untouched.
    set: {n: 30000}
    expect: {broken: {ok: false, errors: [], finding: grid-too-small}, fixed: {ok: true}}
trials:
  - {n: 160000}
  - {n: 100, seed: 2}
  - {n: 10007, seed: 3}
