# yaml-language-server: $schema=../exercise.schema.json
format: 1
number: 3
name: there-and-back
chapter: First steps
title: Send data to the device and back
topics: [device memory, allocation, copy, error code]
idea: |
  The host and the device each have their own memory. Host code cannot read an array in device memory,
  and on most computers a kernel cannot read an ordinary array of the host's. So the data has to travel
  there and back. Until now `exercise.h` has done that for you, in six steps.

  ```text
     host's memory                     device memory
                       1 allocate
     ┌─────────┐                       ┌─────────┐
     │  input  │ ───── 2 copy ───────→ │  d_in   │
     └─────────┘                       └────┬────┘
                       3 launch           kernel
                       4 check              ↓
     ┌─────────┐                       ┌─────────┐
     │ result  │ ←──── 5 copy back ─── │  d_out  │
     └─────────┘                       └─────────┘
                       6 free
  ```

  Three of CUDA's functions are much like C's `malloc`, `memcpy` and `free`. As in C, sizes are in
  bytes, and not in elements.

  - `cudaMalloc(&d_in, bytes)` allocates device memory, and stores its address in your pointer `d_in`.
  - `cudaMemcpy(to, from, bytes, direction)` copies. The direction is `cudaMemcpyHostToDevice` on the
    way there, and `cudaMemcpyDeviceToHost` on the way back.
  - `cudaFree(d_in)` gives the device memory back.

  Each of them returns an **error code**, a number that says how the call went. The code 0 is named
  `cudaSuccess`, and any other code names a failure. A call that fails prints nothing, and the program
  carries on, so you have to test every code. `CUDA_CHECK` is a macro that does this: unless the code is
  `cudaSuccess`, it prints what went wrong and stops the program. It is not part of CUDA. It comes with
  `exercise.h`, and most CUDA programs define one like it.

  ```cuda
  float *d_in;
  CUDA_CHECK(cudaMalloc(&d_in, n * sizeof(float)));
  ```

  A launch returns no error code. Nor does the host wait for the kernel: it goes straight on to its next
  line. So it takes two calls to check a launch, each inside `CUDA_CHECK`.

  - `cudaGetLastError()` returns the code of the latest failure, or `cudaSuccess` if there was none.
    Straight after a launch, it tells you whether the launch was refused, as it is when a block has too
    many threads.
  - `cudaDeviceSynchronize()` waits until the device has finished its work. Its code tells you whether
    the kernel failed while it ran, as it can by using a bad pointer.

  `cudaMemcpy` also waits for the kernels that were launched before it, so it never copies back a result
  that is only half done.
task: >-
  The kernel `to_fahrenheit` is given, and turns temperatures from Celsius into Fahrenheit. Write the
  host function `convert`, whose two arrays lie in the host's memory. It must allocate device memory,
  copy `celsius` there, launch the kernel, check the launch, copy the result back into `fahrenheit`, and
  free the device memory. Put `CUDA_CHECK` around every call that returns an error code.
hints:
  - >-
    The kernel cannot be given `celsius` or `fahrenheit`, because they lie in the host's memory. Declare
    two more pointers, `d_in` and `d_out`, and give each `n * sizeof(float)` bytes of device memory.
  - >-
    `cudaMemcpy` takes the destination first. The first copy goes to `d_in` from `celsius`, and the
    second goes to `fahrenheit` from `d_out`. The launch between them is like the one in exercise 2.
  - >-
    With `size_t bytes = n * sizeof(float);`, the order is `cudaMalloc(&d_in, bytes)`, the same for
    `d_out`, `cudaMemcpy(d_in, celsius, bytes, cudaMemcpyHostToDevice)`,
    `to_fahrenheit<<<(n + 255) / 256, 256>>>(d_in, d_out, n)`, `cudaGetLastError()`,
    `cudaDeviceSynchronize()`, `cudaMemcpy(fahrenheit, d_out, bytes, cudaMemcpyDeviceToHost)`, and
    `cudaFree` for both. All but the launch go inside `CUDA_CHECK`.
takeaway: >-
  Allocate, copy, launch, check, copy back and free: that is the outline of a CUDA program. CUDA tells
  you of a failure only through an error code, so test every one.
settings:
  - {name: n, about: Temperatures to convert, min: 1, max: 10000000}
  - {name: seed, about: Chooses the inputs, min: 0, max: 1000000}
trials:
  - {n: 2000}
  - {n: 1, seed: 2}
  - {n: 257, seed: 3}
  - {n: 100003, seed: 4}
budgets: []
