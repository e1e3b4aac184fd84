# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 45
name: no-overlap
chapter: Streams
title: Streams that do not overlap
symptom: Four streams, and little to show for them
topics: [stream, default stream, overlap, pinned memory, timeline]
story: |
  Your program scrambles a long list of numbers, called keys. It copies them to the GPU, runs a kernel on
  them, and copies them back. Each of the three steps takes about as long as the others.

  A GPU can copy in, compute and copy out all at the same time, which is called overlap. So you cut the
  list into chunks, and deal them out to four streams, the queues of work that may run side by side. The
  keys lie in pinned memory, which the GPU can copy from and to while the host goes on.

  The results are right. But you had hoped to save half of the time or more, and you save far less.
predict:
  question: While the kernel works on one chunk, what else does the GPU do?
  lines: [[19, 27]]
  choices:
    - text: It copies the next chunk in, and the chunk before out
      reason: That was the plan. It needs the kernel to be in a stream that those copies do not wait for.
    - text: It copies the same chunk out, before the kernel has finished with it
      reason: Then the results would be wrong. Something does make this copy wait for the kernel.
    - text: It runs the kernels of three other chunks
      reason: All the kernels are in one stream, so they run one after another.
    - text: Nothing, since all four streams wait for the kernel
      right: true
      reason: The launch names no stream, so it goes into the default stream, for which the others wait.
hints:
  - Look at the timeline. Does any copy run at the same time as a kernel?
  - Each copy names its stream. Which stream is the kernel in?
  - >-
    Launch with `mix<<<grid, 256, 0, stream>>>`. The third number is the bytes of extra shared memory, of
    which this kernel needs none.
explanation: |
  A launch that names no stream goes into the default stream, and that stream is special. Its work starts
  only when all earlier work in the streams from `cudaStreamCreate` has finished. Their later work waits
  for it in turn. That is why the results are right, and also why every kernel has the GPU to itself.

  Only the copies can still overlap each other: between two kernels, one chunk goes out while the next
  comes in. So each chunk costs the time of two steps at best.

  The fixed program launches each kernel in its chunk's own stream. The three steps of one chunk still run
  in order, but other chunks no longer wait for them. While one chunk is scrambled, the next comes in and
  the one before goes out. At best, each chunk then costs the time of one step. In practice it costs more,
  because copies in opposite directions slow each other down.

  From the first copy to the end of the last, the broken program took {broken.report.elapsed}, and the
  fixed one {fixed.report.elapsed}. No kernel and no copy has become faster. With this lesson's own
  settings on an H100, the overlap alone makes the work about one and a half times as fast.

  Ordinary host memory from `malloc`, which is called pageable, can spoil overlap too. A
  `cudaMemcpyAsync` into it returns only when the copy is done, so the host cannot queue the next chunk.
rule: >-
  For overlap, give a chunk's copies and its kernel the same stream, keep the host's data in pinned memory,
  and put nothing into the default stream in between.
tools: >-
  Compute Sanitizer, NVIDIA's checker of running programs, reports nothing, since the program is right.
  Nsight Systems, NVIDIA's tool for timelines, draws a row for each stream. There the kernels stand in the
  default stream's row, with no copy beside them.
teacher_notes: >-
  Have the class draw both timelines for four chunks, with one time unit for each step. They should get 9
  units against 6, and 12 with no streams. Then ask what `cudaStreamNonBlocking` would do to the broken
  program. Such streams do not wait for the default stream, so it would have the race of lesson 44.
teaches: [no-overlap]
opens_on: timeline
needs: {memory_mib: 400}
settings:
  - {name: n, about: Keys in a chunk, min: 1, max: 67108864}
  - {name: chunks, about: Chunks, min: 1, max: 24}
  - {name: rounds, about: Times that each key is scrambled, min: 1, max: 2000, sweep: [100, 200, 800]}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [], finding: no-overlap}
  fixed: {ok: true}
claims:
  - {figure: broken.report.elapsed, per: fixed.report.elapsed, at_least: 1.3}
  - {figure: fixed.unchecked, at_most: 0}
sim: {set: {n: 262144, chunks: 6, rounds: 2}}
experiments:
  - title: One large chunk
    about: >-
      The same keys go in one piece, so there is nothing to overlap. Both programs take the time of all
      three steps.
    set: {n: 50331648, chunks: 1}
    expect: {broken: {ok: true}, fixed: {ok: true}}
    claims:
      - {figure: broken.report.elapsed, per: fixed.report.elapsed, at_least: 0.75, at_most: 1.3}
  - title: A much longer kernel
    about: >-
      The kernels now take most of the time. Overlap can hide only the copies, so the two programs are
      much closer.
    set: {rounds: 2000}
    expect: {broken: {ok: false, wrong: [], finding: no-overlap}, fixed: {ok: true}}
    claims:
      - {figure: broken.report.elapsed, per: fixed.report.elapsed, at_most: 1.3}
trials:
  - {n: 262147, chunks: 5, rounds: 1}
  - {n: 1, chunks: 1, rounds: 3, seed: 2}
  - {n: 1001, chunks: 7, rounds: 5, seed: 3}
