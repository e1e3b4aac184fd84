//! Names that CUDA 12 builds and CUDA 13 no longer has.

/// Each with what to write in its place.
const RENAMED_FUNCTIONS: [(&str, &str); 2] =
    [("cudaThreadSynchronize", "`cudaDeviceSynchronize`"), ("cudaThreadExit", "`cudaDeviceReset`")];

const OLD_PROPERTIES: [&str; 5] =
    ["clockRate", "memoryClockRate", "deviceOverlap", "kernelExecTimeoutEnabled", "computeMode"];

const UNSYNCED_WARP_FUNCTIONS: [&str; 7] =
    ["__shfl", "__shfl_up", "__shfl_down", "__shfl_xor", "__ballot", "__any", "__all"];

/// What CUDA 13 no longer has, and what to write.
pub fn dropped_names() -> impl Iterator<Item = (&'static str, &'static str)> {
    let properties = OLD_PROPERTIES.map(|old| (old, "a call of `cudaDeviceGetAttribute`"));
    let synced = "the form that ends in `_sync`, with a mask of the lanes that take part";
    let warp_functions = UNSYNCED_WARP_FUNCTIONS.map(|old| (old, synced));
    RENAMED_FUNCTIONS.into_iter().chain(properties).chain(warp_functions)
}
