# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 46
name: float-sum
chapter: Sums, loops and tables
title: A float sum that stops growing
symptom: The GPU and the CPU disagree on a total
topics: [float, rounding, reduction, reference, sum]
story: |
  A payment service charges a fee of 1 to 5 cents on each sale, and keeps the fees as floats, in dollars.
  Your program adds them up on the GPU. It folds the list in half again and again, by adding the second
  half onto the first, until one number is left. To test it, you also add the fees in a plain loop on the
  CPU.

  With a hundred fees, the two totals agree. With a year's 50 million, they are hundreds of thousands of
  dollars apart. You have spent a day searching the kernel. At last you ask the bank for the exact total,
  which it counts in whole cents, and check both of yours against that.
predict:
  question: Which total will agree with the bank's?
  lines: [[7, 8], [15, 16], [25, 29]]
  choices:
    - text: Only the CPU's, since the GPU's threads overwrite each other's sums
      reason: In each launch, every thread writes only elements of its own, which no other thread reads.
    - text: Only the CPU's, since a GPU's floats are less exact
      reason: A GPU adds two floats by the same rules as a CPU, and gets the same bits.
    - text: Only the GPU's, since it adds numbers of about the same size
      right: true
      reason: The CPU adds tiny fees to a huge total, and rounding loses more and more of each.
    - text: Neither, since a float cannot hold 0.01 exactly
      reason: That is so, but it changes each fee by less than one part in ten million, and the total likewise.
hints:
  - Look at which of the two checks fails, and at the curve of the CPU's running total.
  - A float keeps about 7 digits. What does it make of 1,048,576 + 0.05?
  - In `cpu_total`, keep the running total in a `double`.
explanation: |
  The kernel was right all along. The fault is in the CPU's loop, which was meant to be the reference.

  The true total is about {fixed.report.exact}. The GPU got {broken.check.gpu.got}, and the CPU's
  float loop got {broken.check.cpu.got}.

  A float keeps about 7 digits, so the larger it is, the wider are the gaps between the values that it can
  hold. Every sum is rounded to the nearest of those values. From 1,048,576 on, the gap is 0.125. A fee of
  0.05 is less than half of that, so adding it gives the old total again, and the sum stops growing. Long
  before that, each fee is rounded up or down a little, and those errors pile up.

  The GPU adds fees in pairs, then pairs of those sums, and so on. This way of combining many values is
  called a tree reduction. The two numbers in an addition are nearly always of about the same size, and
  among 50 million fees, none goes through more than 26 additions. So very little is lost.

  A `double` keeps about 16 digits, which is plenty for this total. The fees themselves can stay floats.
  Even then the two totals can differ in their last digits, so `wb::check` allows a small difference, called
  the tolerance, of one part in 100,000.
rule: >-
  Keep a long running total in a `double`. When the GPU and the CPU disagree, test both on a case whose
  answer you know, since the reference can be the wrong one.
tools: >-
  No checking tool reports this, since rounding breaks no rule. Use an input whose total you know: a float
  loop that adds 20 million ones gives 16,777,216.
teacher_notes: >-
  Take a vote before the run, since most people trust the plain loop. Ask why a looser tolerance would be
  the wrong cure. Adding in pairs on the CPU passes too, as does Kahan's method, which carries each rounding
  error over to the next addition. Then look back at lesson 15: an `atomicAdd` from every thread into one
  float would also add one value at a time, and lose just as much.
teaches: [wrong-result]
opens_on: curves
plots:
  - {title: The CPU's running total, x: fees, x_label: fees added, y: total}
  - {title: The CPU's total minus the exact one, x: fees, x_label: fees added, y: error}
needs: {memory_mib: 400}
settings:
  - {name: n, about: Fees, min: 1, max: 200000000, sweep: [100, 100000, 10000000, 50000000]}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [cpu], finding: wrong-result}
  fixed: {ok: true}
claims:
  - {figure: broken.check.cpu.got, at_least: 1048576, at_most: 1048576}
  - {figure: fixed.unchecked, at_most: 0}
sim: {set: {n: 1000000}}
experiments:
  - title: A hundred fees
    about: The total stays small, so hardly anything is lost. A test of this size passes.
    set: {n: 100}
    expect: {broken: {ok: true}, fixed: {ok: true}}
  - title: Twice as many fees
    about: The true total doubles, and the float loop gives exactly the same answer as before.
    set: {n: 100000000}
    needs: {memory_mib: 600}
    expect: {broken: {ok: false, errors: [], wrong: [cpu]}, fixed: {ok: true}}
    claims:
      - {figure: broken.check.cpu.got, at_least: 1048576, at_most: 1048576}
trials:
  - {n: 300007}
  - {n: 1, seed: 2}
  - {n: 1025, seed: 3}
