# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 18
name: table-overrun
chapter: Sums, loops and tables
title: Table overrun
symptom: More neighbours, stranger physics
story: |
  Your magnet looks up its flip chances in a small table, and it agreed with theory. Then you let
  each spin feel its second neighbours too, eight in all.

  Now it refuses to cool. No call fails, and every run gives the same result.
predict:
  question: With eight neighbours, which values can `entry` take?
  choices:
    - text: "0 to 8"
      reason: That was so with four neighbours.
    - text: "-4 to 12"
      right: true
      reason: The alignment runs from -8 to 8, and 4 is added.
    - text: "0 to 16"
      reason: That needs an offset of 8.
hints:
  - What else should have changed with the number of neighbours?
  - What lies before and after `chance` in the struct?
  - Set `REACH` to 8.
explanation: |
  The table has 9 entries, and the index now runs from -4 to 12. The reads land on the struct's
  other fields, so the letters of the title serve as probabilities. The memory is valid, so nothing
  complains.

  In this run {broken.check.spin.wrong} of {broken.check.spin.total} spins are wrong, and the energy
  for each spin is {broken.report.energy} in place of {fixed.report.energy}.
rule: Derive a table's size from the model, and `assert` computed indices.
tools: >-
  Compute Sanitizer reports nothing, since the reads stay inside one allocation. A device `assert`
  catches it.
teacher_notes: >-
  This is the kind of fault that reaches a paper. Ask what known value could have been checked.
teaches: [out-of-bounds]
cure: larger-table
codes: [710]
settings:
  - {name: n, about: Spins along each side, min: 24, max: 1200}
  - {name: sweeps, about: Sweeps, min: 1, max: 500}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [spin], finding: out-of-bounds}
  fixed: {ok: true}
sim: {set: {n: 48, sweeps: 20}}
experiments:
  - title: A single sweep
    about: Random spins are seldom well aligned, so few go wrong at first.
    set: {sweeps: 1}
    expect: {broken: {ok: false, wrong: [spin]}, fixed: {ok: true}}
trials:
  - {n: 48, sweeps: 6}
  - {n: 24, sweeps: 9, seed: 2}
