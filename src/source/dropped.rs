//! Names that CUDA 12 builds and CUDA 13 no longer has.

/// Each with what to write in its place.
pub const RENAMED_FUNCTIONS: [(&str, &str); 2] =
    [("cudaThreadSynchronize", "`cudaDeviceSynchronize`"), ("cudaThreadExit", "`cudaDeviceReset`")];

pub const OLD_PROPERTIES: [&str; 5] =
    ["clockRate", "memoryClockRate", "deviceOverlap", "kernelExecTimeoutEnabled", "computeMode"];

pub const UNSYNCED_WARP_FUNCTIONS: [&str; 7] =
    ["__shfl", "__shfl_up", "__shfl_down", "__shfl_xor", "__ballot", "__any", "__all"];
