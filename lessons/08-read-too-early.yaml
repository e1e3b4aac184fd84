# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 8
name: read-too-early
chapter: Between host and device
title: Read too early
symptom: A small speed-up freezes the log
topics: [asynchronous, pinned memory, stream, synchronization, copy]
story: |
  Your program simulates a magnet as a square of tiny magnets, called spins. In each sweep, two launches
  give every spin its chance to flip. The program then fetches the magnet's energy, a number that falls
  as the spins line up, with `cudaMemcpyAsync`, a relative of `cudaMemcpy`. It keeps these energies in a
  log, and the log was right.

  Then you read that copies are faster with pinned memory, which comes from `cudaMallocHost`. Ordinary
  memory, from `malloc`, is called pageable. So you made `energy` point to pinned memory.

  The final spins are still right, and no call fails. But the log now shows the starting energy, sweep
  after sweep.
predict:
  question: Why was the log right while `energy` pointed to pageable memory?
  lines: [[11, 11], [19, 26]]
  choices:
    - text: With pinned memory, the CPU keeps reading an old copy of its own
      reason: >-
        Once a copy into pinned memory has finished, the CPU sees the new value, as with any other
        memory.
    - text: The copy used to wait, though it never promised to
      right: true
      reason: >-
        Into pageable memory, `cudaMemcpyAsync` returns only when the copy is done. Into pinned memory,
        it returns at once.
    - text: Pinned memory is on the GPU, where the host cannot read it
      reason: >-
        Pinned memory is host memory. It differs only in that the operating system may not move it.
hints:
  - >-
    `Async` is short for asynchronous, which means that a call may return before its work is done. What
    does that mean for the next line?
  - When the host reads `*energy`, how far has the GPU come with the two kernels and the copy?
  - >-
    Put `CUDA_CHECK(cudaStreamSynchronize(0));` between the copy and the read. It waits for all the work
    that this program has queued.
explanation: |
  `cudaMemcpyAsync` is asynchronous: like a launch, it puts its work in a queue and returns. CUDA calls
  such a queue a stream, and uses stream 0 unless you name another. The copy stands in that stream
  behind two kernels. The host reads `*energy` on the very next line, long before the copy has run, and
  finds the old value.

  In this run {broken.check.energy.wrong} of the {broken.check.energy.total} energies in the log are
  wrong.

  Why did pageable memory hide this? The operating system may move pageable memory at any time, so the
  GPU cannot write to it directly. CUDA has to fetch the bytes and put them in place itself, and the
  call waits for that. Pinned memory is host memory that may not be moved. The GPU can write to it
  later, unaided, so the call has no reason to wait.

  The fixed program calls `cudaStreamSynchronize(0)`, which waits until everything in stream 0 is done.
  `cudaDeviceSynchronize()` or a plain `cudaMemcpy` would do as well.
rule: After an asynchronous copy, wait for it to finish before the host reads or changes that memory.
tools: >-
  Compute Sanitizer, NVIDIA's tool that watches a running program for mistakes, reports nothing, since
  it does not watch what the host reads.
teacher_notes: >-
  Run the experiment with pageable memory first, and ask whether that program is correct. It gives the
  right answers, but only because of a wait that CUDA does not promise.
opens_on: results
claims:
  - {figure: fixed.unchecked, at_most: 0}
  - {figure: broken.unchecked, at_most: 0}
  - {figure: broken.check.energy.wrong, per: broken.check.energy.total, at_least: 0.8}
teaches: [read-too-early]
codes: [600]
settings:
  - {name: n, about: Spins along each side of the magnet, min: 24, max: 480}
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
    about: >-
      The broken program still has no wait of its own. Its log is right by accident, because a copy into
      pageable memory waits.
    set: {pinned: 0}
    expect: {broken: {ok: true}, fixed: {ok: true}}
trials:
  - {n: 48, hits: 2}
  - {n: 24, sweeps: 7, hits: 1, seed: 2}
racy: true
