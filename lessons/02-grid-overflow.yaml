# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 2
name: grid-overflow
chapter: Five silent failures
title: Grid overflow
symptom: A kernel that is too fast to be true
story: |
  Your first CUDA program adds two vectors, and it is right for a million numbers. So you try a
  really long vector, and time the kernel.

  The time is wonderful: shorter than the card's memory needs just to deliver the numbers. Then
  the comparison with the CPU finds millions of mismatches.
predict:
  question: What did the timer measure?
  choices:
    - text: A kernel that ran out of time and was cut off
      reason: A kernel that is cut off raises an error at the next wait.
    - text: The first few blocks only
      reason: A launch is accepted whole or refused whole.
    - text: Two events with nothing between them
      right: true
      reason: The launch was refused, so there was no kernel to time.
hints:
  - Did the kernel run at all?
  - Work out the grid's two dimensions. They do not have the same limit.
  - A grid has at most 65,535 blocks in y. Launch a modest grid in x, and let each thread stride over the array.
explanation: |
  A grid may have 2,147,483,647 blocks in x, but only 65,535 in y and z. One more, and the driver
  refuses the launch. A grid-stride loop frees the grid's size from the data's: any grid covers any
  n, on any card.

  Here {broken.check.c.wrong} of {broken.check.c.total} sums are wrong.

  The broken program timed {broken.report.timed}; the real work takes {fixed.report.timed}.

  The original program had 2,097,152 blocks in x. Its author had a Titan X but built for `sm_20`,
  where x too stops at 65,535, and saw 350,576,933 errors and 121 µs.
rule: Distrust a time that beats the memory bandwidth, and write grid-stride loops.
tools: Compute Sanitizer's memcheck reports the failed launch. A profiler shows no kernel at all.
teacher_notes: >-
  Have the room divide the bytes moved by the broken time before you show any code. The answer is
  far beyond any card.
teaches: [refused-launch]
cure: reshape-grid
codes: [1, 9]
settings:
  - {name: n, about: Numbers in each vector, min: 1, max: 1073741824}
  - {name: block, about: Threads in a block, min: 1, max: 1024}
  - {name: columns, about: Blocks along the broken grid's x, min: 1, max: 4194304}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [1], wrong: [c], finding: refused-launch}
  fixed: {ok: true}
sim: {set: {n: 262144, block: 4}}
experiments:
  - title: One block fewer
    about: "65,535 blocks in y are legal."
    set: {n: 67107840}
    expect: {broken: {ok: true}}
  - title: The original grid
    about: "2,097,152 blocks in x are legal today."
    set: {n: 536870912, block: 256, columns: 2097152}
    needs: {memory_mib: 7000}
    expect: {broken: {ok: true}, fixed: {ok: true}}
  - title: The original on a GTX 480
    about: There x stops at 65,535 too. The stride loop does not care.
    set: {n: 536870912, block: 256, columns: 2097152}
    card: gtx-480
    needs: {memory_mib: 7000}
    expect: {broken: {ok: false, errors: [1]}, fixed: {ok: true}}
trials:
  - {n: 262144, block: 4}
  - {n: 1001, seed: 2}
  - {n: 200003, block: 2, seed: 3}
needs: {memory_mib: 1200}
