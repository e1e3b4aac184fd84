# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 31
name: pointers-inside
chapter: Between host and device
title: A host pointer inside a struct
symptom: The copy succeeds, and the kernel still fails
topics: [struct, pointer, deep copy, illegal address]
story: |
  A recorded sound is a long array of numbers, called samples. A kernel makes the sound louder by
  multiplying each sample by a factor, called the gain.

  To keep things tidy, you gather everything about the sound in one struct. You allocate device memory
  for it, copy it over, and give the kernel the device pointer. The allocation, the copy and the
  launch all report success. Then the wait for the kernel fails with error 700, "an illegal memory
  access was encountered".
predict:
  question: The sound has 48,000 samples. What does this `cudaMemcpy` put into device memory?
  lines: [[4, 8], [17, 17], [20, 21]]
  choices:
    - text: The count, the gain and all the samples
      reason: The samples are not part of the struct, and `cudaMemcpy` does not follow pointers.
    - text: The count, the gain and an address in host memory
      right: true
      reason: It copies the struct's 16 bytes as they are, and the pointer is 8 of them.
    - text: The count, the gain and an address in device memory
      reason: "`cudaMemcpy` sees only bytes. It cannot know that some are an address, so it changes none."
hints:
  - Look at the size of the copy in the list of calls. How many bytes would 48,000 floats take?
  - The struct is in device memory. Where does its member `samples` point?
  - >-
    Give the samples a device array of their own, and copy them into it. Put that array's pointer in
    the struct before you copy the struct, and copy the samples back from that array at the end.
explanation: |
  The struct does not hold the samples. It holds their address, and `cudaMemcpy` copies that address
  like any other bytes. This is called a shallow copy. The struct arrives on the device, and still
  points at the host's array.

  ```text
  host memory                  device memory
  sound:  count, gain  ----->  d_sound:  count, gain
          samples       copy             samples
             |                              |
             v                              |
          [ 48,000 floats ] <---------------+
  ```

  The kernel reads `count` without trouble. Then it follows `samples` into host memory, which it
  cannot reach, and the GPU stops it. The launch has already returned by then, so the error comes from
  the next call that waits for the kernel.

  The cure is a deep copy, in which you also copy whatever the pointers point at, and replace each
  pointer with its device address. The way back needs the same care: copying the struct back would
  bring no samples with it.

  A table that is kept as an array of pointers to its rows, a `float **`, fails in the same way. It
  is simpler to keep a table in one array, row after row.
rule: >-
  `cudaMemcpy` never follows a pointer. Every pointer that a kernel uses must lead to device memory,
  and that includes the pointers inside a struct or an array.
tools: >-
  Compute Sanitizer is NVIDIA's checker for running programs. Its memcheck tool reports an invalid
  read, with the kernel and the thread, and with the line if you compile with `-lineinfo`. It says
  that the address is out of bounds, and leaves you to find where the address came from.
teacher_notes: >-
  Ask for `sizeof(Sound)` before the run, and then find it in the list of calls. A tempting cure is to
  assign to `d_sound->samples` on the host, which crashes because the host cannot reach device memory.
  A struct this small can also be passed to the kernel by value, but the pointer in it must still be a
  device pointer.
teaches: [kernel-fault]
cure: deep-copy
codes: [700]
claims:
  - {figure: broken.unchecked, at_most: 0}
  - {figure: fixed.unchecked, at_most: 0}
settings:
  - {name: n, about: Samples, min: 1, max: 10000000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [700], finding: kernel-fault}
  fixed: {ok: true}
experiments:
  - title: One sample
    about: The broken program copies the same 16 bytes however long the sound is, and fails in the same way.
    set: {n: 1}
    expect: {broken: {ok: false, errors: [700]}, fixed: {ok: true}}
trials:
  - {n: 3000}
  - {n: 1, seed: 2}
  - {n: 10007, seed: 3}
needs: {separate_host_memory: true}
