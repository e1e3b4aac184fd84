# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 41
name: divergent-warps
chapter: Right, and slow
title: Divergent warps
symptom: A mixed list takes too long
topics: [divergence, warp, branch, speed]
story: |
  In a long list, names and passwords take turns. One thread scrambles each word, with one long
  recipe for a name and another for a password.

  The results are right. But another kernel, which follows the same recipes for the same words, is
  nearly twice as fast.
predict:
  question: >-
    A warp is 32 threads with neighbouring numbers, and it runs one instruction at a time for all of
    them. What does a warp do at `if (i % 2 == 0)`?
  lines: [[5, 10]]
  choices:
    - text: It runs both recipes at once
      reason: A warp has only one instruction under way for its threads at a time.
    - text: It swaps threads with another warp
      reason: A thread stays in its warp for the whole launch.
    - text: It runs one recipe and then the other
      right: true
      reason: While it runs one recipe, the 16 threads that need the other one stand idle.
hints:
  - Which words do the 32 threads of one warp get?
  - An `if` costs nothing extra if a whole warp goes the same way. Any thread may take any word.
  - Give the first half of each block the even words, and the second half the odd ones.
explanation: |
  A warp whose threads go different ways is called divergent. It runs each way in turn, with the
  other threads switched off.

  The fixed kernel has the same `if`, but gives whole warps one kind of word. A warp now reads every
  second word, which wastes a little memory traffic and saves much more work. On an H100 GPU, the
  kernel is nearly twice as fast.

  The broken kernel's warps run {broken.count.instructions} instructions, and the fixed one's
  {fixed.count.instructions}.

  The broken kernel took {broken.kernel}, and the fixed one {fixed.kernel}.
rule: >-
  Where both ways of an `if` are long, arrange the work so that a whole warp goes one way.
tools: >-
  Compute Sanitizer, NVIDIA's tool for finding faults, reports nothing, since the program is right.
  Nsight Compute is NVIDIA's tool for measuring a kernel. It shows how many threads are active in
  each instruction, and so does `workbench profile`.
teacher_notes: >-
  Ask whether the guard `if (i >= n)` is divergent too. It is, in the last warp alone. A second fix
  gives each thread one name and one password.
teaches: [divergent-warps]
opens_on: profile
settings:
  - {name: n, about: Words, min: 1, max: 100000000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
claims:
  - {figure: broken.kernel, per: fixed.kernel, at_least: 1.5}
  - {figure: fixed.unchecked, at_most: 0}
expect:
  broken: {ok: false, errors: [], wrong: [], finding: divergent-warps}
  fixed: {ok: true}
sim: {set: {n: 150000}}
trials:
  - {n: 20000}
  - {n: 1001, seed: 2}
budgets:
  - {count: instructions, at_most: 1.4}
