# yaml-language-server: $schema=../exercise.schema.json
format: 1
number: 1
name: first-kernel
chapter: First steps
title: Your first kernel
topics: [kernel, launch, thread, block]
idea: |
  A **GPU**, or graphics processing unit, is the processor on a graphics card. The computer's main
  processor, the CPU, does a few things at a time. A GPU does the same thing to thousands of numbers
  at once. **CUDA** is NVIDIA's way to program its GPUs: it is C++, in which you can write as in C,
  with a few additions. CUDA calls the CPU the **host**, and the GPU the **device**.

  A **kernel** is a function that the host starts and the device runs. You mark it with the word
  `__global__`, and its return type is always `void`. To start it is to **launch** it. One launch runs
  the kernel many times over, side by side, and each of those runs is a **thread**.

  Threads come in groups called **blocks**, of at most 1,024 threads each. Within its block, each
  thread has a number, counted from 0, which it finds in `threadIdx.x`. That is a **built-in
  variable**: CUDA declares it and fills it in for you. All the threads run the same code with the same
  arguments, so they use this number to pick their own work. This kernel sets an array to zero, with no
  loop:

  ```cuda
  __global__ void clear(int *values) {
    values[threadIdx.x] = 0;
  }
  ```

  The device has memory of its own, called **device memory**, and a kernel works on arrays that lie
  there. In host code, we start the name of a pointer to device memory with `d_`.

  A launch looks like a call, with two numbers between `<<<` and `>>>`: how many blocks, and how many
  threads in each. All the blocks of one launch are its **grid**.

  ```text
  host      clear<<<1, 4>>>(d_values);     1 block of 4 threads
                          │
                ┌─────────┼─────────┬─────────┐
  device    thread 0  thread 1  thread 2  thread 3
                ↓         ↓         ↓         ↓
            values[0] values[1] values[2] values[3]
  ```

  **How your work is checked.** The file `exercise.h` holds the rest of the program, with `main`. It
  makes the array and calls your code. It also works out the right answer on the CPU, which is called
  the **reference**. Then `wb::check`, a function of this workbench, counts the elements of your result
  that differ from the reference.

  A **setting** is a number that can change from run to run, such as the array's length `n`. The
  program reads it with `wb::param`. The setting called the **seed** chooses the random values that the
  array starts with. A **trial** is one run at certain settings, and your code must pass several.

  You need no GPU for any of this. The workbench has a **simulator**, which acts out every thread on
  the CPU and watches for mistakes.
task: >-
  Fill in the kernel `store_numbers`, so that each thread stores its own number in the element of
  `numbers` that has that index. Then launch it in `launch_store_numbers`, with one block of `n`
  threads. The array should end up as 0, 1, 2 and so on. `n` is never more than 1,024.
hints:
  - >-
    On a CPU you would write `for (int i = 0; i < n; i++) numbers[i] = i;`. The kernel is only the body
    of that loop, since the launch makes one thread for each value of `i`.
  - >-
    In the kernel, `threadIdx.x` takes the place of `i`. A launch has the form
    `name<<<blocks, threads>>>(arguments);`, and nothing runs on the device without one.
  - >-
    The kernel's body is `numbers[threadIdx.x] = threadIdx.x;`. The launch is
    `store_numbers<<<1, n>>>(d_numbers);`.
takeaway: >-
  A kernel says what one thread does, and the launch says how many threads do it. Together they take
  the place of a loop.
settings:
  - {name: n, about: Elements in the array, min: 1, max: 1024}
  - {name: seed, about: Chooses the starting values, min: 0, max: 1000000}
trials:
  - {n: 64}
  - {n: 1, seed: 2}
  - {n: 37, seed: 3}
  - {n: 1024, seed: 4}
budgets: []
