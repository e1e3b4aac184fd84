# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 37
name: warp-lockstep
chapter: Shared memory
title: Trusting a warp to keep in step
symptom: A faster sum loses most of the rain
topics: [shared memory, reduction, warp, shuffle, syncwarp, race]
story: |
  One block adds up a year's rain at each weather station. Its 256 threads put a partial sum each into
  shared memory, which they have in common. In each round, half of the sums are then added to the other
  half, until one is left. This is called a reduction.

  The GPU runs threads in groups of 32, called warps, and the last five rounds need only one warp. To
  save time, you write those five out as five plain lines.

  Now every total is far too small. It is the same wrong total in every run, and when you compile for
  the debugger with `-G`, it comes out right.
predict:
  question: >-
    Thread 0 adds `sums[8]` just after the line on which thread 8 adds to `sums[8]`. Both are in one
    warp. Can thread 0 count on getting the new value?
  lines: [[15, 21]]
  choices:
    - text: Yes, because the threads of a warp run each line together
      reason: CUDA does not promise that. Even when they do, the compiler may have moved the read or the write.
    - text: Yes, because a write to shared memory is seen at once
      reason: The write may not have happened yet. The compiler can keep a running sum to itself and store it later.
    - text: No, because nothing tells the compiler that another thread changes it
      right: true
      reason: With no barrier among these lines, it may do all the reads first and store only once, at the end.
hints:
  - The rounds in the loop are right. What does each of them have that the last five lack?
  - >-
    Read the five lines as the compiler does, for one thread alone. Is there any reason to store
    `sums[t]` five times, or to put off reading `sums[t + 8]`?
  - >-
    Keep the sum in a local variable. For `half` from 16 down to 1, halving it each time, add
    `__shfl_down_sync(0xffffffff, sum, half)` to it. That call gives the `sum` of the thread `half`
    places further on in the warp.
explanation: |
  The five lines work only if every thread finishes each line before any thread starts the next. Moving
  together like that is called lockstep, and CUDA does not promise it, even within a warp. So this is
  a race: threads read what others write, and nothing puts them in order.

  Here it is the compiler that breaks the step. Between barriers, it may treat a thread as if it ran
  alone. So it reads all the values first, adds them up, and stores once:

  ```text
  sums[0] + sums[16] + sums[8] + sums[4] + sums[2] + sums[1]
  ```

  Thread 0 gets only 6 of the 32 partial sums. In this run the first wrong total is
  {broken.check.totals.got}, and it should be {broken.check.totals.want}.

  The fixed kernel uses a shuffle, which hands a value straight from one thread of a warp to another.
  `__shfl_down_sync(mask, sum, half)` gives each thread the `sum` of the thread `half` places further
  on. The mask has a bit for each thread that takes part, so `0xffffffff` means all 32. A shuffle
  waits for all of those, and needs no shared memory.

  You can also stay with shared memory, and use `__syncwarp()`, which is a barrier for one warp. It must
  stand between each read and the write that follows, and again before the next read.
rule: >-
  Never count on the threads of a warp to keep in step. Pass values between them with a shuffle, or
  put `__syncwarp()` between the writes and the reads.
tools: >-
  Compute Sanitizer is NVIDIA's checker for running programs. With `--tool racecheck` it reports the
  race, but only as a warning, since the threads are in one warp. A debugger is no help, because `-G`
  turns off the optimization that makes the fault show.
teacher_notes: >-
  Older texts declare the array `volatile`, which makes the compiler keep every read and write. That
  gives the right totals on an H100, but it still trusts the warp to keep in step, so the judge refuses
  it. Have the room work out which six partial sums reach thread 0, and from that the smallest number
  of days that goes wrong.
teaches: [race]
cure: shuffle
opens_on: results
claims:
  - {figure: fixed.unchecked, at_most: 0}
  - {figure: broken.check.totals.wrong, per: broken.check.totals.total, at_least: 1}
  - {figure: broken.check.totals.got, per: broken.check.totals.want, at_least: 0.12, at_most: 0.28}
settings:
  - {name: days, about: Days, min: 1, max: 10000, sweep: [3, 4, 32, 365]}
  - {name: stations, about: "Weather stations, and blocks", min: 1, max: 4000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [totals], finding: race}
  fixed: {ok: true}
experiments:
  - title: Three days
    about: Thread 0 reads places 0, 1 and 2 itself, so the totals are right. The simulator still reports the race.
    set: {days: 3}
    expect: {broken: {ok: true}, fixed: {ok: true}}
  - title: Four days
    about: The rain in place 3 has to travel through thread 1, and it never arrives.
    set: {days: 4}
    expect: {broken: {ok: false, errors: [], wrong: [totals]}, fixed: {ok: true}}
trials:
  - {stations: 20, days: 365}
  - {stations: 1, days: 1, seed: 2}
  - {stations: 7, days: 33, seed: 3}
  - {stations: 40, days: 1001, seed: 4}
