# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 12
name: missing-guard
chapter: Covering the data
title: Missing guard
symptom: One result damages another
story: |
  You fill two rows of a table with the same small kernel. The row that is computed last is perfect.

  The other row was right a moment ago. Now it begins with garbage, and no call has failed.
predict:
  question: The launch has 1,280 threads for 1,100 numbers. What do the other 180 do?
  choices:
    - text: Nothing; CUDA knows the array's length
      reason: A kernel gets a bare address.
    - text: They fault, with error 700
      reason: Only an address outside all mapped memory faults.
    - text: They write past the row's end
      right: true
      reason: And the next row lives there.
hints:
  - How many elements are wrong, and where?
  - The kernel has a parameter that it never uses.
  - Do the work only `if (i < n)`.
explanation: |
  Threads come in whole blocks, so a grid is nearly always a little larger than its data. The spare
  threads read past the inputs, and write past the output. A GPU protects memory in large pages, so
  a small overrun raises nothing and lands in whatever comes next.

  Here {broken.check.doubles.wrong} values of the second row were overwritten.
rule: Round the grid up, and guard every access with `i < n`.
tools: >-
  Compute Sanitizer's memcheck reports the reads past the inputs. It cannot see the writes, which
  stay inside the table's allocation.
teacher_notes: >-
  Run n = 1,024 first. Powers of two hide this fault, which is a reason never to test with them
  alone.
teaches: [out-of-bounds]
cure: guard
codes: [700, 716]
settings:
  - {name: n, about: Numbers in each row, min: 1, max: 10000000, sweep: [1024, 1025, 1100, 1280]}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [doubles], finding: out-of-bounds}
  fixed: {ok: true}
experiments:
  - title: A round number
    about: With no spare threads the fault cannot show.
    set: {n: 1024}
    expect: {broken: {ok: true}, fixed: {ok: true}}
trials:
  - {n: 1100}
  - {n: 1, seed: 2}
  - {n: 10007, seed: 3}
