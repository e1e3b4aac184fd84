//! What the runtime needs from a device. The GPU and the simulator both provide it.

pub mod gpu;
pub mod sim;

use std::ffi::c_void;

use crate::run::{Argument, DeviceInfo, Dim3, Direction, ErrorCode, Memory, Site};

/// The error is what NVIDIA's driver would answer. After a fault in a kernel, every call gives its code.
pub type DeviceResult<T = ()> = Result<T, ErrorCode>;

pub type Address = u64;

/// 0 is the default stream, which waits for blocking streams as they wait for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Stream(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Event(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kernel(pub u64);

/// What to wait for, or ask about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Device,
    Stream(Stream),
    Event(Event),
}

/// A copy of `rows` rows of `bytes` each. A plain copy has one row.
#[derive(Clone, Copy, Debug)]
pub struct CopyRequest {
    pub to: Address,
    pub from: Address,
    pub bytes: u64,
    pub rows: u64,
    pub to_pitch: u64,
    pub from_pitch: u64,
    /// As the program stated it, never `Invalid`. The device refuses one that the pointers contradict.
    pub direction: Direction,
    /// `None` for a blocking `cudaMemcpy`.
    pub stream: Option<Stream>,
}

pub struct LaunchRequest<'a> {
    pub kernel: Kernel,
    pub site: &'a Site,
    pub grid: Dim3,
    pub block: Dim3,
    pub shared_bytes: u64,
    pub stream: Stream,
    /// Its blocks may wait for each other.
    pub cooperative: bool,
    /// The address of each argument's value, good only until the call returns.
    pub values: &'a [*mut c_void],
    /// Each argument's size in bytes, and what it is.
    pub sizes: &'a [u32],
    pub arguments: &'a [Argument],
}

/// The runtime checks handles and keeps the last error, so a device sees only streams and events that it made.
pub trait Device: Send {
    fn info(&self) -> &DeviceInfo;
    /// By the numbers of `cudaDeviceAttr`.
    fn attribute(&self, attribute: i32) -> DeviceResult<i32>;
    fn free_bytes(&mut self) -> DeviceResult<u64>;
    /// By the numbers of `cudaLimit`.
    fn set_limit(&mut self, limit: i32, value: u64) -> DeviceResult;
    /// The calling thread is about to use the device.
    fn enter(&mut self) {}

    /// `bytes` is never 0. `name` is the buffer's name in the source.
    fn allocate(
        &mut self,
        memory: Memory,
        bytes: u64,
        name: &str,
        site: &Site,
    ) -> DeviceResult<Address>;
    /// `memory` is `Pinned` for `cudaFreeHost`, else `Device`. The address may be anything but null.
    /// A successful free waits for the device.
    fn free(&mut self, memory: Memory, address: Address) -> DeviceResult;
    /// Pins the program's own memory, or with `None` releases it.
    fn register_host(&mut self, address: Address, bytes: Option<u64>) -> DeviceResult;
    /// Moves managed memory to the device or the host.
    fn prefetch(
        &mut self,
        address: Address,
        bytes: u64,
        to_host: bool,
        stream: Stream,
    ) -> DeviceResult;
    fn copy(&mut self, copy: &CopyRequest, site: &Site) -> DeviceResult;
    fn fill(
        &mut self,
        to: Address,
        value: u8,
        bytes: u64,
        stream: Option<Stream>,
        site: &Site,
    ) -> DeviceResult;

    /// A `__device__`, `__constant__` or `__managed__` variable's address and size, by its qualified name.
    fn variable(&mut self, name: &str) -> DeviceResult<(Address, u64)>;
    /// A kernel by its `compile::KernelName::signature`, loaded and ready to be timed.
    fn kernel(&mut self, signature: &str) -> DeviceResult<Kernel>;
    /// By the numbers of `CUfunction_attribute`; 0 is the most threads a block.
    fn kernel_attribute(&mut self, kernel: Kernel, attribute: i32) -> DeviceResult<i32>;
    fn set_kernel_attribute(&mut self, kernel: Kernel, attribute: i32, value: i32) -> DeviceResult;
    /// How many blocks of this size fit on one multiprocessor.
    fn occupancy(
        &mut self,
        kernel: Kernel,
        block_threads: i32,
        shared_bytes: u64,
    ) -> DeviceResult<i32>;
    fn launch(&mut self, launch: &LaunchRequest) -> DeviceResult;

    /// Whether the latest launch found the queue full. `None` where only the clock can tell.
    fn queue_was_full(&self) -> Option<bool> {
        None
    }

    fn wait(&mut self, scope: Scope) -> DeviceResult;
    /// `NOT_READY` while work is pending. Never called with `Scope::Device`.
    fn query(&mut self, scope: Scope) -> DeviceResult;

    fn create_stream(&mut self, non_blocking: bool, priority: i32) -> DeviceResult<Stream>;
    fn destroy_stream(&mut self, stream: Stream) -> DeviceResult;
    fn stream_wait_event(&mut self, stream: Stream, event: Event) -> DeviceResult;
    /// `flags` are those of `cudaEventCreateWithFlags`.
    fn create_event(&mut self, flags: u32) -> DeviceResult<Event>;
    fn destroy_event(&mut self, event: Event) -> DeviceResult;
    fn record_event(&mut self, event: Event, stream: Stream) -> DeviceResult;
    fn elapsed_ms(&mut self, start: Event, end: Event) -> DeviceResult<f32>;

    /// The program has ended: finish what is queued, and hand over what remains to be observed.
    fn finish(&mut self);
}

/// Where the loaded library that holds `address` begins.
pub fn library_base(address: usize) -> Option<usize> {
    // SAFETY: `Dl_info` is plain pointers, and `dladdr` only looks the address up.
    let mut about: libc::Dl_info = unsafe { std::mem::zeroed() };
    let found = unsafe { libc::dladdr(address as _, &mut about) };
    (found != 0).then_some(about.dli_fbase as usize)
}

/// Why a library of the program's did not load.
pub fn unlinked(error: libloading::Error) -> anyhow::Error {
    let text = format!("{:#}", anyhow::Error::from(error));
    match text.split_once("undefined symbol: ") {
        Some((_, symbol)) => anyhow::anyhow!(
            "the program uses {}, which it never defines. Put the whole program in one .cu file and its headers",
            crate::compile::signature(symbol)
        ),
        None => anyhow::anyhow!("cannot load the program: {text}"),
    }
}
