# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 44
name: racing-streams
chapter: Streams
title: Racing streams
symptom: The video comes out blank
topics: [stream, event, race, asynchronous, image]
story: |
  Your program turns each frame of a video into its negative, and it was right. To make it faster, you
  want the GPU to work on one frame while the next is being copied to it.

  CUDA's tool for that is the stream, a queue of copies and kernels that the GPU carries out in order.
  `cudaStreamCreate` makes one. `cudaMemcpyAsync` puts a copy into a stream and returns at once, and a
  launch names its stream in the fourth place between `<<<` and `>>>`. The video lies in pinned memory,
  which is host memory that the GPU can fetch from by itself.

  You make one stream for the copies and one for the kernels. Every call succeeds, but most of the
  video now comes out plain white.
predict:
  question: When may the GPU start the kernel for a frame?
  lines: [[21, 28]]
  choices:
    - text: When that frame's copy has finished, since the copy comes first in the program
      reason: The program's order holds within one stream. These two calls go into different streams.
    - text: When that frame's copy has finished, since CUDA sees that both use `d_in`
      reason: CUDA does not look at which memory a kernel will read. The program must state the order.
    - text: As soon as the kernel for the frame before has finished
      right: true
      reason: That kernel is all that stands before it in `compute`, however far the copies have come.
    - text: Only when the host calls `cudaStreamSynchronize`, after the loop
      reason: That call makes the host wait for a stream. The GPU starts on queued work without being asked.
hints:
  - The negative of black is white. What does `d_in` hold before a frame has arrived?
  - The copy is in `upload` and the kernel is in `compute`. What makes one wait for the other?
  - >-
    Make a `cudaEvent_t` with `cudaEventCreate`, as a marker to put into a stream. After each copy, call
    `cudaEventRecord(event, upload)` and then `cudaStreamWaitEvent(compute, event)`.
explanation: |
  Work in one stream runs in order, but two streams do not wait for each other. A frame's kernel is much
  quicker than its copy, so the kernels run ahead and read frames that have not arrived. They find the
  zeros that `cudaMemset` left, and the negative of 0 is 1, which is white. This is a race: two pieces of
  work use the same memory, and the result depends on which happens to come first.

  In this run, {broken.check.out.wrong} of {broken.check.out.total} pixels are wrong. The call to
  `cudaStreamSynchronize` cannot help. It makes the host wait for the kernels, and does not make the
  kernels wait for the copies.

  The cure is an event, which is a marker in a stream. `cudaEventRecord(arrived, upload)` puts the marker
  behind the copy. `cudaStreamWaitEvent(compute, arrived)` holds back all later work in `compute` until
  the GPU has reached that marker. The host waits in neither call, and `upload` goes straight on to the
  next frame, so copies and kernels still run side by side.

  One event is enough for all the frames, because each wait refers to the latest `cudaEventRecord` before
  it in the program.
rule: >-
  When work in one stream needs a result from another, record an event behind the work that makes the
  result, and have the other stream wait for that event.
tools: >-
  Compute Sanitizer, NVIDIA's checker of running programs, looks for races only in shared memory, and so
  misses this one. Nsight Systems, NVIDIA's tool for timelines, draws a row for each stream, where you can
  see a kernel start before its copy ends. The simulator reports the race even when the numbers are right.
teacher_notes: >-
  On the timeline, have the class pair each kernel with its copy. Then collect other cures. One stream for
  everything is right, but nothing runs side by side. `cudaStreamSynchronize(upload)` before each launch
  is right too, but holds up the host. Ask what else must wait if all the frames share one buffer: the
  next copy must wait for the kernel, which takes a second event.
teaches: [race]
cure: event
opens_on: timeline
settings:
  - {name: n, about: Pixels in a frame, min: 1, max: 8294400}
  - {name: frames, about: Frames, min: 1, max: 32}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [out], finding: race}
  fixed: {ok: true}
claims:
  - {figure: broken.check.out.wrong, per: broken.check.out.total, at_least: 0.5}
  - {figure: fixed.unchecked, at_most: 0}
sim: {set: {n: 19200}}
experiments:
  - title: Tiny frames
    about: >-
      A copy of 256 pixels is usually over before its kernel starts, so on a GPU the broken program tends to
      be right by luck. A small test would not have caught the race.
    set: {n: 256}
    expect: {fixed: {ok: true}}
  - title: Frames four times as large
    about: >-
      Each copy takes longer, so the kernels get further ahead. The fixed program needs no change, since
      an event waits for as long as the copy takes.
    set: {n: 8294400, frames: 4}
    expect: {broken: {ok: false, errors: [], wrong: [out]}, fixed: {ok: true}}
trials:
  - {n: 10007, frames: 4}
  - {n: 1, frames: 1, seed: 2}
  - {n: 300, frames: 7, seed: 3}
racy: true
