# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 14
name: stale-input
chapter: Covering the data
title: Stale input
symptom: Right for one step, then it drifts
story: |
  One step matches the CPU exactly, so you put it in a loop. The host works out the forces, and the
  GPU moves the atoms.

  After ten steps every atom is a little off. It looks like rounding, but it is a hundred times too
  large for that.
predict:
  question: Which forces does the kernel use in step 5?
  choices:
    - text: Those of step 5
      reason: They are computed after the upload, and stay on the host.
    - text: Those of step 4
      right: true
      reason: The device has what the host's array held at the time of the copy.
    - text: Those of step 1
      reason: There is an upload in every step.
hints:
  - Why is the first step right?
  - Read the loop's body in order. What is in `md.force` at each line?
  - Compute the forces first, and then upload them.
explanation: |
  A copy is a snapshot, not a link. The loop uploads the forces and only then computes them, so the
  GPU is always one step behind. The first step is right because the set-up had already computed its
  forces.

  After {broken.setting.steps} steps, {broken.check.pos.wrong} of {broken.check.pos.total}
  coordinates are wrong.
rule: Compute, upload, launch, download, in that order. Test more than one step.
tools: Compute Sanitizer reports nothing, since stale data is valid data.
teacher_notes: >-
  Sweep the steps. A small error that grows is easily blamed on floating point; ask how to tell the
  two apart.
teaches: [stale-upload]
settings:
  - {name: n, about: Atoms, min: 1, max: 1000000}
  - {name: steps, about: Time steps, min: 1, max: 100, sweep: [1, 2, 10]}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [pos], finding: stale-upload}
  fixed: {ok: true}
experiments:
  - title: A single step
    about: The test that the program passed. The first step's forces are the ones already uploaded, so nothing shows the fault.
    set: {steps: 1}
    expect: {broken: {ok: true}, fixed: {ok: true}}
trials:
  - {n: 1000}
  - {n: 1, steps: 5, seed: 2}
  - {n: 3001, steps: 3, seed: 3}
