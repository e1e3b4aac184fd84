# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 39
name: array-of-structs
chapter: Right, and slow
title: An array of structs
symptom: One number for each particle, at the price of eight
story: |
  Three million gas particles each have a position, a velocity, a mass and a heat. One kernel lets
  them cool, and touches only the heat.

  Neighbouring threads take neighbouring particles, and the results are right. Yet the kernel takes
  far longer than one that updates three million plain floats.
predict:
  question: >-
    A `Particle` has 32 bytes. The card moves memory in pieces of 32 bytes, called sectors. What share
    of the bytes that it moves does `cool` use?
  choices:
    - text: All of them, since only `heat` is read
      reason: The card cannot move less than a sector.
    - text: Half
      reason: Reading and writing waste the same share.
    - text: An eighth
      right: true
      reason: Each sector holds one heat of 4 bytes, and seven fields that nobody wants.
hints:
  - How far apart in memory are the heats of two neighbouring particles?
  - The kernel needs no field but the heat.
  - Copy the heats into an array of floats, and give that array to the kernel.
explanation: |
  In an array of structs, the fields of one particle lie together. A warp, which is 32 threads that
  run together, wants one field of 32 particles, and gets all their other fields with it. With an
  array for each field, which is called a struct of arrays, the 32 heats fill four sectors.

  The broken kernel loads {broken.count.global-load-sectors} sectors, and the fixed one
  {fixed.count.global-load-sectors}.

  The broken kernel took {broken.kernel} over all its steps, and the fixed one {fixed.kernel}.
rule: >-
  Where a kernel uses only some fields of a struct, keep each field in an array of its own.
tools: >-
  Compute Sanitizer reports nothing, since the program is right. Nsight Compute counts the sectors
  for each request, and so does `workbench profile`.
teacher_notes: >-
  Ask when the struct would be harmless. A kernel that reads all eight fields uses every byte of each
  sector. Point out that the copies shrink as well.
teaches: [uncoalesced-access]
cure: split-struct
settings:
  - {name: n, about: Particles, min: 1, max: 30000000}
  - {name: steps, about: Time steps, min: 1, max: 12}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [], wrong: [], finding: uncoalesced-access}
  fixed: {ok: true}
sim: {set: {n: 200000, steps: 2}}
trials:
  - {n: 200000, steps: 2}
  - {n: 1001, steps: 3, seed: 2}
budgets:
  - {count: global-load-sectors, at_most: 2}
