# yaml-language-server: $schema=lesson.schema.json
format: 1
number: 9
name: host-pointer
chapter: Between host and device
title: Host pointer in a kernel
symptom: A correct copy reports an illegal access
topics: [pointer, device memory, illegal access, sticky error]
story: |
  Your kernel moves a cloud of atoms one step through time. To see every error, you check the later
  calls with `CUDA_WARN`. It prints a failure as `CUDA_CHECK` does, but then lets the program go on.

  The launch reports success. Then the copy back fails with "an illegal memory access was encountered",
  which means that something used an address that it may not use.

  You go over that copy's pointers and its size again and again, and they are right. And now even
  `cudaFree` fails.
predict:
  question: Which line holds the mistake?
  lines: [[15, 17], [20, 20], [22, 25]]
  choices:
    - text: The copy back, which first reports the error
      reason: >-
        That copy is right. It waits for the kernel, so it is the first call that can bring the news.
    - text: The launch, which reported success
      right: true
      reason: >-
        It hands the kernel a pointer that the GPU cannot use. That shows only when the kernel runs,
        after the launch has returned.
    - text: One of the allocations
      reason: All three are checked, and all three succeed with the right size.
hints:
  - >-
    A launch returns before its kernel has run. If the kernel then goes wrong, which call can tell you?
  - The kernel gets three pointers. Does each of them point to the host's memory or to device memory?
  - "`md.force` is the host's array. Pass its copy on the device, `d_force`."
explanation: |
  The launch passes `md.force`, which is an address in the host's memory. To the compiler, it is a
  `float *` like any other. CUDA checks the sizes of the grid and the block at a launch, but not where
  the pointers lead, so the launch succeeds.

  Later a thread reads `force[i]`. The GPU has no memory at that address, so it stops the kernel. This
  is called a fault. By then the host has moved on, and the first call that waits for the kernel gets
  error code 700, `cudaErrorIllegalAddress`. Here that call is the copy back.

  Such an error is sticky: every later allocation, copy, launch or free fails with the same code, until
  the program ends. Older GPUs reported the same fault as "unspecified launch failure".

  The fixed program passes `d_force`. It also checks `cudaDeviceSynchronize()` straight after the
  launch, so that any fault is reported next to the kernel that caused it.
rule: >-
  Give a kernel only pointers to memory that the GPU can reach. When a call reports an illegal access,
  suspect the kernel before it.
tools: >-
  Compute Sanitizer, NVIDIA's tool that watches a running program for mistakes, names the kernel and the
  thread that read the bad address. If you compile with `-lineinfo`, it names the line too. Setting the
  environment variable `CUDA_LAUNCH_BLOCKING=1` makes every launch wait for its kernel, so the check of
  the launch reports the fault.
teacher_notes: >-
  Go through the calls in order, and have the class vote on the guilty line. Starting the name of every
  device pointer with `d_` is what lets a reader spot this mistake. A few machines let the GPU read the
  host's ordinary memory, and on those the broken program works.
opens_on: summary
claims:
  - {figure: fixed.unchecked, at_most: 0}
teaches: [host-pointer-argument]
codes: [700, 719]
settings:
  - {name: n, about: Atoms, min: 1, max: 10000000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
expect:
  broken: {ok: false, errors: [700], wrong: [pos], finding: host-pointer-argument}
  fixed: {ok: true}
experiments:
  - title: One atom
    about: Three threads are enough. After any bad read, the copy back and every `cudaFree` fail.
    set: {n: 1}
    expect: {broken: {ok: false, errors: [700]}, fixed: {ok: true}}
trials:
  - {n: 3000}
  - {n: 1, seed: 2}
  - {n: 10007, seed: 3}
needs: {separate_host_memory: true}
