//! The codes that beginners meet: what each means, and its usual causes.

pub const NOTES: [(i32, &str, &[&str]); 24] = [
    (
        1,
        "An argument makes no sense to the call. CUDA 13 also gives it for a launch that breaks a limit.",
        &[
            "More than 1,024 threads in a block, 0 threads or blocks, or more than 65,535 blocks in y or z.",
            "A copy whose direction contradicts its pointers, or that runs past a buffer's end.",
            "A null or freed pointer, or a host pointer given to cudaFree or cudaMemset.",
        ],
    ),
    (
        2,
        "The allocation could not be made, and the pointer is null. The context is still usable.",
        &[
            "The size overflowed an int, and became enormous as a size_t.",
            "The data does not fit on the card, or another process holds the memory.",
            "A loop allocates and never frees.",
        ],
    ),
    (
        3,
        "The driver could not be set up for this process.",
        &[
            "CUDA was used before a fork(), and again in the child.",
            "The driver was updated, and the machine not restarted.",
        ],
    ),
    (
        4,
        "The runtime is shutting down.",
        &["A global or static object calls CUDA from its destructor, after main has returned."],
    ),
    (
        9,
        "The launch asks for a shape that no card allows. CUDA 13 reports these as 1; older runtimes say 9.",
        &[
            "More than 1,024 threads in a block, counting x * y * z.",
            "0 blocks or threads, from a division that rounded down.",
            "The two numbers in <<<blocks, threads>>> are swapped.",
        ],
    ),
    (
        12,
        "A row is wider than its pitch.",
        &["cudaMemcpy2D was given a width or pitch in elements. Both count bytes."],
    ),
    (
        13,
        "The runtime does not know this device variable.",
        &[
            "It was passed as &name or \"name\". Pass the variable itself.",
            "It is not declared __device__ or __constant__.",
        ],
    ),
    (
        21,
        "The copy's kind is not one that the call accepts.",
        &["The size and the kind are swapped.", "A symbol copy has the opposite direction."],
    ),
    (
        35,
        "The driver is older than the CUDA that the program was built with, or is missing.",
        &[
            "The toolkit was upgraded and the driver was not. nvidia-smi shows the newest CUDA that it supports.",
            "A container was started without access to the GPU.",
        ],
    ),
    (
        46,
        "The card will not give this process a context.",
        &[
            "It is in exclusive mode, and another process has it.",
            "A kernel faulted, and the program went on after cudaDeviceReset. Start a new process.",
        ],
    ),
    (
        98,
        "The kernel is not in the code that was loaded for this card.",
        &[
            "It was built for another architecture.",
            "A function pointer that is no kernel was launched.",
        ],
    ),
    (
        100,
        "The driver sees no card.",
        &[
            "CUDA_VISIBLE_DEVICES hides them all.",
            "The machine, container or notebook has no NVIDIA GPU.",
        ],
    ),
    (
        101,
        "There is no card with that number.",
        &["Cards are numbered from 0, among those that CUDA_VISIBLE_DEVICES shows."],
    ),
    (
        209,
        "The program holds no machine code for this card, and no PTX to make it from.",
        &[
            "-gencode names only other architectures. Use -arch=native.",
            "A prebuilt library is older than the card.",
        ],
    ),
    (
        222,
        "The program's PTX comes from a toolkit that is newer than the driver.",
        &["Update the driver, or build machine code for this card with -arch=native."],
    ),
    (
        400,
        "The stream or event is not valid here.",
        &[
            "It was never created, or has been destroyed.",
            "cudaEventElapsedTime was given an event that was never recorded.",
        ],
    ),
    (
        600,
        "The work is not done yet. This is an answer, not a failure.",
        &[
            "cudaEventElapsedTime was called before cudaEventSynchronize.",
            "cudaStreamQuery or cudaEventQuery asked early.",
        ],
    ),
    (
        700,
        "A kernel touched an address that is not mapped. The call that reports it is seldom the cause.",
        &[
            "A host pointer was passed to a kernel, perhaps inside a struct.",
            "An index is far out of bounds, or negative.",
            "A pointer is null, after a failed allocation or in a __device__ variable that was never set.",
        ],
    ),
    (
        701,
        "The block needs more registers or threads than this kernel can have.",
        &[
            "A large kernel was launched with 1,024 threads. Use fewer, or give it __launch_bounds__.",
        ],
    ),
    (
        702,
        "A kernel ran for too long on a card that also drives a display.",
        &["A loop in the kernel never ends.", "One launch does too much. Split it."],
    ),
    (
        710,
        "An assert in a kernel failed. Standard error names the line and the thread.",
        &["An index or a value is outside the range that the code expects."],
    ),
    (
        715,
        "A kernel ran something that is no valid instruction.",
        &[
            "A function pointer is bad, or a local array was overrun.",
            "A barrier was used wrongly.",
        ],
    ),
    (
        716,
        "A kernel used a value at an address that is not a multiple of its size.",
        &[
            "A char* or float* was cast to a wider type, such as float4*, at an odd offset.",
            "Dynamic shared memory is split into arrays of different types, the narrow one first.",
        ],
    ),
    (
        719,
        "A kernel faulted in a way that the driver does not name. Older cards gave this for any illegal address.",
        &[
            "A host pointer was passed to a kernel.",
            "An index is out of bounds, in global or shared memory.",
            "The kernel called __trap().",
        ],
    ),
];
