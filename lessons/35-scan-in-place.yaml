# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 35
name: scan-in-place
chapter: Shared memory
title: A scan that overwrites its own input
symptom: Right for 32 days, too much rain after that
topics: [shared memory, scan, prefix sum, race, barrier, warp]
story: |
  You have each day's rain at many weather stations, and want the total up to each day. Running totals
  like these are called a scan, or a prefix sum.

  One block takes each station, and one thread each day. The numbers lie in shared memory, which the
  block's threads have in common. In each round, a thread adds the number that lies `gap` places
  before its own. Then the gap doubles.

  ```text
  rain          3  1  4  2
  after gap 1   3  4  5  6
  after gap 2   3  4  8 10
  ```

  With 32 days every total is right. With 1,000 days many are too large, and they change from run to run.
predict:
  question: >-
    In the first round, thread 32 reads `sums[31]`, and thread 31 adds to `sums[31]`. Which value does
    thread 32 get?
  lines: [[6, 12]]
  choices:
    - text: Always the old one, because of the barrier
      reason: "`__syncthreads()` keeps one round apart from the next. It puts nothing in order within a round."
    - text: Always the new one, because thread 31 goes first
      reason: Threads do not run in the order of their numbers.
    - text: Sometimes the old one, and sometimes the new one
      right: true
      reason: No barrier stands between the one thread's read and the other's write.
hints:
  - The totals are too large, so some days are counted twice. Which values is a round meant to add, the old ones or the new ones?
  - "`sums[day] += sums[day - gap]` reads one place and writes another. Who else writes the place that it reads?"
  - >-
    Read `sums[day - gap]` into a local variable, call `__syncthreads()`, and only then add it. Keep
    both barriers outside any `if`, so that every thread reaches them.
explanation: |
  Each round is meant to add the values that the round before left behind. But the kernel works in
  place, which means that it writes its results over its input. If a thread's neighbour has already
  written, the thread picks up a sum that is one round too new, and counts some days twice.

  ```text
  rain                                3  1  4
  gap 1: thread 1 adds 3              3  4  4
  gap 1: thread 2 adds 4, and not 1   3  4  8
  gap 2: thread 2 adds 3 again        3  4 11   should be 8
  ```

  This is a race: the result depends on which thread comes first. In this run
  {broken.check.running.wrong} of the {broken.check.running.total} totals are wrong.

  The GPU runs threads in groups of 32, called warps. The threads of one warp usually carry out an
  instruction together, so they all read before any of them writes. That hides the race for up to 32
  days, though CUDA does not promise it. Different warps go at their own pace.

  The fixed kernel splits each round in two. Every thread reads, and waits at a barrier until the whole
  block has read. Only then does any thread write.
rule: >-
  When threads read places that other threads update in the same step, read into a local variable,
  wait at a barrier, and then write.
tools: >-
  Compute Sanitizer is NVIDIA's checker for running programs. With `--tool racecheck` it reports a read
  and a write that race on the same line. With 32 days, where the results are right, it still gives a
  warning.
teacher_notes: >-
  Let eight people hold a number each and act out a round, first all together and then one after
  another. Ask why the halving sum of a reduction needs only one barrier a round: there, no thread
  writes a place that another reads in that round. Another cure reads from one array and writes to a
  second, and swaps them after each round.
teaches: [race]
cure: read-first
opens_on: threads
claims:
  - {figure: fixed.unchecked, at_most: 0}
  - {figure: broken.check.running.got, per: broken.check.running.want, at_least: 1}
settings:
  - {name: days, about: "Days, and threads in a block", min: 1, max: 1024, sweep: [32, 64, 365, 1000]}
  - {name: stations, about: "Weather stations, and blocks", min: 1, max: 20000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [running], finding: race}
  fixed: {ok: true}
sim: {set: {stations: 16}}
experiments:
  - title: One warp
    about: On a GPU these 32 threads read together and then write together, so the totals are right. The simulator still reports the race.
    set: {days: 32}
    expect: {broken: {ok: true}, fixed: {ok: true}}
  - title: Two warps
    about: One warp can now get ahead of the other, and some stations' totals go wrong.
    set: {days: 64}
    expect: {broken: {ok: false, errors: [], wrong: [running]}, fixed: {ok: true}}
trials:
  - {stations: 8, days: 365}
  - {stations: 3, days: 1, seed: 2}
  - {stations: 5, days: 33, seed: 3}
  - {stations: 6, days: 1024, seed: 4}
racy: true
