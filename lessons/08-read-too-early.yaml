# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 8
name: read-too-early
chapter: Between host and device
title: Read too early
symptom: An optimization freezes the log
story: |
  Your magnet's energy log was right. Then you followed a tuning guide, and put the host's copy of
  the energy in pinned memory.

  The final spins are still right, but the log now shows the starting energy, sweep after sweep.
predict:
  question: Why did it work before the memory was pinned?
  choices:
    - text: Pinned memory is cached, and the cache is stale
      reason: The hardware keeps pinned memory coherent.
    - text: The copy used to block, though it was never promised to
      right: true
      reason: A copy to pageable memory returns only when it is done.
    - text: Pinned memory lives on the GPU
      reason: It is host memory that the system may not move.
hints:
  - What does the `Async` in the copy's name promise?
  - When the host reads `*energy`, how far has the GPU come?
  - Call `cudaStreamSynchronize(0)` between the copy and the read.
explanation: |
  `cudaMemcpyAsync` joins the queue behind the two kernels, and returns. The host reads the buffer
  long before the copy has run. With pageable memory the driver has to stage the bytes and so waits,
  which hid the missing wait.

  In this run {broken.check.energy.wrong} of {broken.check.energy.total} logged energies are wrong.
rule: After an asynchronous copy, wait for its stream before the host touches the buffer.
tools: Compute Sanitizer reports nothing, since it does not watch the host's reads.
teacher_notes: >-
  Run the pageable experiment first, and ask whether that program is correct. It gives right answers
  by accident.
teaches: [read-too-early]
codes: [600]
settings:
  - {name: n, about: Spins along each side, min: 24, max: 480}
  - {name: sweeps, about: Sweeps to log, min: 1, max: 200}
  - {name: hits, about: Tries for each spin in a sweep, min: 1, max: 200}
  - {name: pinned, about: "1 for pinned memory, 0 for pageable", min: 0, max: 1}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [energy], finding: read-too-early}
  fixed: {ok: true}
sim: {set: {hits: 4}}
experiments:
  - title: Pageable memory
    about: The same missing wait, and the right log by accident.
    set: {pinned: 0}
    expect: {broken: {ok: true}, fixed: {ok: true}}
trials:
  - {n: 48, hits: 2}
  - {n: 24, sweeps: 7, hits: 1, seed: 2}
racy: true
