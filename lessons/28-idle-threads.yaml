# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 28
name: idle-threads
chapter: Right, and slow
title: Idle threads
symptom: Thirty million threads, and still slow
story: |
  Each of thirty million particles has a thread of its own. The data stays on the device, and the
  results are right.

  The kernel moves only a sliver of the bytes each second that a plain copy on the same card does.
predict:
  question: A block has one thread. How much of the warp that runs it does useful work?
  choices:
    - text: All of it, since blocks are packed into warps
      reason: A warp never mixes blocks.
    - text: One lane in 32
      right: true
      reason: The other 31 go through the motions.
    - text: Half
      reason: Warps are always 32 wide.
hints:
  - Look at the launch's two numbers.
  - Threads run in warps of 32, and a multiprocessor holds only a few dozen blocks.
  - Use 256 threads a block.
explanation: |
  A block of one thread takes a whole warp, and one of the few places for blocks on its
  multiprocessor. Too few loads are under way to keep the memory busy. With full warps the kernel
  runs as fast as memory can feed it, and no tuning can take it further.

  The broken kernel reached {broken.report.bandwidth}, and the fixed one {fixed.report.bandwidth}. A
  plain copy on this card reaches {fixed.report.roof}.

  The original program sat at its own card's roof too, at 120 GB/s.
rule: >-
  Use blocks of 128 to 512 threads, in multiples of 32, and compare with the memory roof to know
  when to stop.
tools: >-
  Compute Sanitizer reports nothing, since the program is right. Nsight Compute shows the occupancy
  and the active lanes.
teacher_notes: >-
  Sweep the block size, and ask for predictions at 32 and 33. End on the roof, which says when the
  work is done.
teaches: [partial-warps]
settings:
  - {name: n, about: Particles, min: 1, max: 200000000}
  - {name: block, about: Threads in a block, min: 1, max: 1024, sweep: [1, 8, 32, 33, 64, 256, 1024]}
  - {name: steps, about: Time steps, min: 2, max: 20}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [], finding: partial-warps}
  fixed: {ok: true}
sim: {set: {n: 20000}}
experiments:
  - title: One thread past a warp
    about: "33 threads take two warps, and the second is nearly empty."
    set: {block: 33}
    expect: {broken: {ok: false, finding: partial-warps}}
trials:
  - {n: 20000, steps: 2}
  - {n: 1001, steps: 3, seed: 2}
plots:
  - {title: Bandwidth against the memory roof, y: bandwidth, roof: roof}
needs: {memory_mib: 1200}
