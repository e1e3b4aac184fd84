# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 5
name: never-written-back
chapter: Five silent failures
title: Never written back
symptom: Everything succeeds, and nothing changes
story: |
  You have learned to check everything: the launch, the wait and the copy back. All three say
  `cudaSuccess`, and the profiler shows that the kernel ran.

  The positions that come back are the ones that you sent.
predict:
  question: Where is the new position when the kernel ends?
  choices:
    - text: On the device, but the copy fetches the wrong buffer
      reason: The copy reads `d_pos`, as it should.
    - text: In a cache that was never flushed
      reason: A finished kernel's stores are always visible to a later copy.
    - text: Nowhere
      right: true
      reason: It went to a local variable, which ended with the thread.
hints:
  - The copy back is innocent. What is in `d_pos` before it?
  - List the kernel's stores to memory. Which arrays do they change?
  - "`x` is a copy of `pos[i]`. Store `next` in `pos[i]`."
explanation: |
  `float x = pos[i]` copies a value into a register. Assigning to `x` changes the register, and not
  the array. The compiler sees that nobody uses the result, and may not even compute it.

  Here {broken.check.pos.untouched} of {broken.check.pos.total} coordinates came back untouched.
rule: >-
  Success codes say that the calls were legal. Only a comparison with a reference says that the
  answer is right.
tools: >-
  Compute Sanitizer reports nothing, since every access is valid. A check against the CPU finds it
  at once.
teacher_notes: >-
  The symptom is that of lesson 1, and the cause is not. Ask what in the trace tells the two apart.
teaches: [never-stored, result-not-copied-back]
settings:
  - {name: n, about: Atoms, min: 1, max: 10000000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [pos], finding: never-stored}
  fixed: {ok: true}
experiments:
  - title: One atom
    about: Three coordinates are enough to see it.
    set: {n: 1}
    expect: {broken: {ok: false, wrong: [pos]}, fixed: {ok: true}}
trials:
  - {n: 3000}
  - {n: 1, seed: 2}
  - {n: 10007, seed: 3}
