//! An NVIDIA GPU, through the driver API: <https://docs.nvidia.com/cuda/cuda-driver-api/>.
//!
//! cudarc's safe layer waits, frees and defers errors on its own, which would hide the very faults
//! that we teach. So this is its `sys` layer, one driver call for each call of the program's.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_void};
use std::mem::transmute;
use std::ptr::null_mut;

use anyhow::{Context, Result, anyhow, bail, ensure};
use cudarc::driver::sys as cu;

use super::{
    Address, CopyRequest, Device, DeviceResult, Event, Kernel, LaunchRequest, Scope, Stream,
};
use crate::compile::Built;
use crate::run::{DeviceInfo, Dim3, Direction, ErrorCode, Limits, Memory, Site};

/// The highest numbers that CUDA 12.0, which cudarc is built for, gives these enums.
const LAST_DEVICE_ATTRIBUTE: i32 = 125;
const LAST_KERNEL_ATTRIBUTE: i32 = 15;
const LAST_LIMIT: i32 = 6;
const PAGEABLE_MEMORY_ACCESS: i32 = 88;

/// Calls the driver.
macro_rules! driver {
    ($name:ident($($argument:expr),*)) => {{
        let call = cu::$name;
        // SAFETY: `load_driver` found the library. Out-pointers are locals that outlive the call;
        // all other addresses are the program's own, passed on as NVIDIA's runtime would pass them.
        #[allow(clippy::macro_metavars_in_unsafe)]
        let code = ErrorCode(unsafe { call($($argument),*) } as i32);
        if code == ErrorCode::SUCCESS { Ok(()) } else { Err(code) }
    }};
}

/// cudarc panics on a missing library, so this comes before anything else here.
pub fn load_driver() -> Result<()> {
    // SAFETY: it only loads NVIDIA's library, whose initializers have no preconditions.
    let is_present = unsafe { cu::is_culib_present() };
    ensure!(is_present, "no NVIDIA driver is installed (libcuda.so.1; see nvidia.com/drivers)");
    Ok(())
}

fn described(code: ErrorCode) -> anyhow::Error {
    let advice = match code.0 {
        2 => "The GPU's memory is full: nvidia-smi shows who holds it",
        34 => "Only the toolkit's stub library was found: install the NVIDIA driver",
        46 => "Another process holds the GPU: nvidia-smi shows which",
        100 => "Check nvidia-smi and CUDA_VISIBLE_DEVICES",
        _ => "Check that nvidia-smi works, and restart after a driver update",
    };
    anyhow!("the driver answered {}, {}. {advice}", code.0, code.text())
}

pub struct Gpu {
    info: DeviceInfo,
    device: cu::CUdevice,
    context: cu::CUcontext,
    /// A failure to load is reported at the launch, as lazy loading reports it.
    module: DeviceResult<cu::CUmodule>,
    symbols: BTreeMap<String, String>,
}

// SAFETY: the driver's handles may be used from any thread that has made the context current.
unsafe impl Send for Gpu {}

impl Gpu {
    /// Looks at a card without opening it.
    pub fn probe(ordinal: u32) -> Result<Self> {
        let mut count = 0;
        driver!(cuInit(0))
            .and_then(|()| driver!(cuDeviceGetCount(&mut count)))
            .map_err(described)?;
        if ordinal >= count as u32 {
            bail!("there is no GPU {ordinal}: this machine has {count}, numbered from 0");
        }
        let mut gpu = Self {
            info: DeviceInfo::default(),
            device: 0,
            context: null_mut(),
            module: Err(ErrorCode::NO_KERNEL_IMAGE),
            symbols: BTreeMap::new(),
        };
        driver!(cuDeviceGet(&mut gpu.device, ordinal as i32)).map_err(described)?;
        gpu.info = gpu.describe().map_err(described)?;
        Ok(gpu)
    }

    fn describe(&self) -> DeviceResult<DeviceInfo> {
        let (mut name, mut bytes, mut version) = ([0u8; 256], 0, 0);
        driver!(cuDeviceGetName(name.as_mut_ptr().cast(), 255, self.device))?;
        driver!(cuDeviceTotalMem_v2(&mut bytes, self.device))?;
        driver!(cuDriverGetVersion(&mut version))?;
        let get = |attribute| self.attribute(attribute).map(|value| value as u32);
        Ok(DeviceInfo {
            name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into(),
            compute: get(75)? * 10 + get(76)?,
            multiprocessors: get(16)?,
            memory_bytes: bytes as u64,
            limits: Limits {
                block_threads: get(1)?,
                block: Dim3::new(get(2)?, get(3)?, get(4)?),
                grid: Dim3::new(get(5)?, get(6)?, get(7)?),
                shared_bytes: get(8)?.into(),
            },
            reads_host_memory: get(PAGEABLE_MEMORY_ACCESS)? != 0,
            driver_cuda: version as u32,
        })
    }

    /// The slow step, so it comes before the program is known.
    pub fn open_context(&mut self) -> Result<()> {
        driver!(cuDevicePrimaryCtxRetain(&mut self.context, self.device)).map_err(described)?;
        self.enter();
        Ok(())
    }

    pub fn load(&mut self, built: &Built) -> Result<()> {
        let image = std::fs::read(&built.path).context("cannot read the compile cache")?;
        let mut module = null_mut();
        self.module =
            driver!(cuModuleLoadData(&mut module, image.as_ptr().cast())).map(|()| module);
        self.symbols = built.notes.symbols.clone();
        Ok(())
    }

    fn symbol(&self, signature: &str, missing: ErrorCode) -> DeviceResult<(cu::CUmodule, CString)> {
        let module = self.module?;
        let symbol = self.symbols.get(signature).and_then(|name| CString::new(&**name).ok());
        Ok((module, symbol.ok_or(missing)?))
    }

    fn copy_rows(copy: &CopyRequest) -> DeviceResult {
        let unified = cu::CUmemorytype::CU_MEMORYTYPE_UNIFIED;
        let rows = cu::CUDA_MEMCPY2D {
            srcXInBytes: 0,
            srcY: 0,
            srcMemoryType: unified,
            srcHost: null_mut(),
            srcDevice: copy.from,
            srcArray: null_mut(),
            srcPitch: copy.from_pitch as usize,
            dstXInBytes: 0,
            dstY: 0,
            dstMemoryType: unified,
            dstHost: null_mut(),
            dstDevice: copy.to,
            dstArray: null_mut(),
            dstPitch: copy.to_pitch as usize,
            WidthInBytes: copy.bytes as usize,
            Height: copy.rows as usize,
        };
        match copy.stream {
            Some(stream) => driver!(cuMemcpy2DAsync_v2(&rows, stream.0 as _)),
            None => driver!(cuMemcpy2DUnaligned_v2(&rows)),
        }
    }
}

fn kernel_attribute(number: i32) -> DeviceResult<cu::CUfunction_attribute> {
    // SAFETY: the enum has every number in this range.
    let known = (0..=LAST_KERNEL_ATTRIBUTE).contains(&number).then(|| unsafe { transmute(number) });
    known.ok_or(ErrorCode::INVALID_VALUE)
}

impl Device for Gpu {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn enter(&mut self) {
        thread_local!(static ENTERED: Cell<bool> = const { Cell::new(false) });
        if !ENTERED.replace(true) {
            // If this fails, so does the call that follows.
            let _ = driver!(cuCtxSetCurrent(self.context));
        }
    }

    fn attribute(&self, attribute: i32) -> DeviceResult<i32> {
        if !(1..=LAST_DEVICE_ATTRIBUTE).contains(&attribute) {
            return Err(ErrorCode::INVALID_VALUE);
        }
        let mut value = 0;
        // SAFETY: the enum has every number in this range.
        let attribute = unsafe { transmute::<i32, cu::CUdevice_attribute>(attribute) };
        driver!(cuDeviceGetAttribute(&mut value, attribute, self.device)).map(|()| value)
    }

    fn free_bytes(&mut self) -> DeviceResult<u64> {
        let (mut free, mut total) = (0, 0);
        driver!(cuMemGetInfo_v2(&mut free, &mut total)).map(|()| free as u64)
    }

    fn set_limit(&mut self, limit: i32, value: u64) -> DeviceResult {
        if !(0..=LAST_LIMIT).contains(&limit) {
            return Err(ErrorCode::INVALID_VALUE);
        }
        // SAFETY: the enum has every number in this range.
        let limit = unsafe { transmute::<i32, cu::CUlimit>(limit) };
        driver!(cuCtxSetLimit(limit, value as usize))
    }

    fn allocate(&mut self, memory: Memory, bytes: u64, _: &str, _: &Site) -> DeviceResult<Address> {
        const ATTACH_GLOBAL: u32 = 1;
        let (mut address, bytes) = (0, bytes as usize);
        match memory {
            Memory::Managed => driver!(cuMemAllocManaged(&mut address, bytes, ATTACH_GLOBAL)),
            Memory::Pinned => driver!(cuMemHostAlloc((&raw mut address).cast(), bytes, 0)),
            Memory::Device | Memory::Symbol => driver!(cuMemAlloc_v2(&mut address, bytes)),
        }
        .map(|()| address)
    }

    fn free(&mut self, memory: Memory, address: Address) -> DeviceResult {
        match memory {
            Memory::Pinned => driver!(cuMemFreeHost(address as _)),
            _ => driver!(cuMemFree_v2(address)),
        }
    }

    fn register_host(&mut self, address: Address, bytes: Option<u64>) -> DeviceResult {
        match bytes {
            Some(bytes) => driver!(cuMemHostRegister_v2(address as _, bytes as usize, 0)),
            None => driver!(cuMemHostUnregister(address as _)),
        }
    }

    fn prefetch(&mut self, at: Address, bytes: u64, to_host: bool, stream: Stream) -> DeviceResult {
        const CPU: cu::CUdevice = -1;
        let to = if to_host { CPU } else { self.device };
        driver!(cuMemPrefetchAsync(at, bytes as usize, to, stream.0 as _))
    }

    fn copy(&mut self, copy: &CopyRequest, _: &Site) -> DeviceResult {
        use Direction::{DeviceToDevice, DeviceToHost, HostToDevice};
        if copy.rows != 1 {
            return Self::copy_rows(copy);
        }
        let (to, from, bytes) = (copy.to, copy.from, copy.bytes as usize);
        match (copy.direction, copy.stream.map(|stream| stream.0 as cu::CUstream)) {
            (HostToDevice, None) => driver!(cuMemcpyHtoD_v2(to, from as _, bytes)),
            (DeviceToHost, None) => driver!(cuMemcpyDtoH_v2(to as _, from, bytes)),
            (DeviceToDevice, None) => driver!(cuMemcpyDtoD_v2(to, from, bytes)),
            (_, None) => driver!(cuMemcpy(to, from, bytes)),
            (HostToDevice, Some(on)) => driver!(cuMemcpyHtoDAsync_v2(to, from as _, bytes, on)),
            (DeviceToHost, Some(on)) => driver!(cuMemcpyDtoHAsync_v2(to as _, from, bytes, on)),
            (DeviceToDevice, Some(on)) => driver!(cuMemcpyDtoDAsync_v2(to, from, bytes, on)),
            (_, Some(on)) => driver!(cuMemcpyAsync(to, from, bytes, on)),
        }
    }

    fn fill(
        &mut self,
        to: Address,
        value: u8,
        bytes: u64,
        on: Option<Stream>,
        _: &Site,
    ) -> DeviceResult {
        match on {
            Some(stream) => driver!(cuMemsetD8Async(to, value, bytes as usize, stream.0 as _)),
            None => driver!(cuMemsetD8_v2(to, value, bytes as usize)),
        }
    }

    fn variable(&mut self, name: &str) -> DeviceResult<(Address, u64)> {
        let (module, symbol) = self.symbol(name, ErrorCode::INVALID_SYMBOL)?;
        let (mut address, mut bytes) = (0, 0);
        driver!(cuModuleGetGlobal_v2(&mut address, &mut bytes, module, symbol.as_ptr()))?;
        Ok((address, bytes as u64))
    }

    fn kernel(&mut self, signature: &str) -> DeviceResult<Kernel> {
        let (module, symbol) = self.symbol(signature, ErrorCode::INVALID_DEVICE_FUNCTION)?;
        let mut function = null_mut();
        driver!(cuModuleGetFunction(&mut function, module, symbol.as_ptr()))?;
        Ok(Kernel(function as u64))
    }

    fn kernel_attribute(&mut self, kernel: Kernel, attribute: i32) -> DeviceResult<i32> {
        let (mut value, attribute) = (0, kernel_attribute(attribute)?);
        driver!(cuFuncGetAttribute(&mut value, attribute, kernel.0 as _)).map(|()| value)
    }

    fn set_kernel_attribute(&mut self, kernel: Kernel, attribute: i32, value: i32) -> DeviceResult {
        let attribute = kernel_attribute(attribute)?;
        driver!(cuFuncSetAttribute(kernel.0 as _, attribute, value))
    }

    fn occupancy(&mut self, kernel: Kernel, threads: i32, shared_bytes: u64) -> DeviceResult<i32> {
        let (mut blocks, shared) = (0, shared_bytes as usize);
        driver!(cuOccupancyMaxActiveBlocksPerMultiprocessor(
            &mut blocks,
            kernel.0 as _,
            threads,
            shared
        ))
        .map(|()| blocks)
    }

    fn launch(&mut self, launch: &LaunchRequest) -> DeviceResult {
        let (kernel, stream) = (launch.kernel.0 as cu::CUfunction, launch.stream.0 as cu::CUstream);
        let (g, b) = (launch.grid, launch.block);
        let shared = u32::try_from(launch.shared_bytes).unwrap_or(u32::MAX);
        let values: *mut *mut c_void = launch.values.as_ptr().cast_mut();
        if launch.cooperative {
            driver!(cuLaunchCooperativeKernel(
                kernel, g.x, g.y, g.z, b.x, b.y, b.z, shared, stream, values
            ))
        } else {
            driver!(cuLaunchKernel(
                kernel,
                g.x,
                g.y,
                g.z,
                b.x,
                b.y,
                b.z,
                shared,
                stream,
                values,
                null_mut()
            ))
        }
    }

    fn wait(&mut self, scope: Scope) -> DeviceResult {
        match scope {
            Scope::Device => driver!(cuCtxSynchronize()),
            Scope::Stream(stream) => driver!(cuStreamSynchronize(stream.0 as _)),
            Scope::Event(event) => driver!(cuEventSynchronize(event.0 as _)),
        }
    }

    fn query(&mut self, scope: Scope) -> DeviceResult {
        match scope {
            Scope::Device => driver!(cuStreamQuery(null_mut())),
            Scope::Stream(stream) => driver!(cuStreamQuery(stream.0 as _)),
            Scope::Event(event) => driver!(cuEventQuery(event.0 as _)),
        }
    }

    fn create_stream(&mut self, non_blocking: bool, priority: i32) -> DeviceResult<Stream> {
        let mut stream = null_mut();
        driver!(cuStreamCreateWithPriority(&mut stream, non_blocking.into(), priority))?;
        Ok(Stream(stream as u64))
    }

    fn destroy_stream(&mut self, stream: Stream) -> DeviceResult {
        driver!(cuStreamDestroy_v2(stream.0 as _))
    }

    fn stream_wait_event(&mut self, stream: Stream, event: Event) -> DeviceResult {
        driver!(cuStreamWaitEvent(stream.0 as _, event.0 as _, 0))
    }

    fn create_event(&mut self, flags: u32) -> DeviceResult<Event> {
        let mut event = null_mut();
        driver!(cuEventCreate(&mut event, flags)).map(|()| Event(event as u64))
    }

    fn destroy_event(&mut self, event: Event) -> DeviceResult {
        driver!(cuEventDestroy_v2(event.0 as _))
    }

    fn record_event(&mut self, event: Event, stream: Stream) -> DeviceResult {
        driver!(cuEventRecord(event.0 as _, stream.0 as _))
    }

    fn elapsed_ms(&mut self, start: Event, end: Event) -> DeviceResult<f32> {
        let mut ms = 0.0;
        driver!(cuEventElapsedTime(&mut ms, start.0 as _, end.0 as _)).map(|()| ms)
    }

    fn finish(&mut self) {
        // The program has ended, so there is nobody to hand a fault to.
        let _ = self.wait(Scope::Device);
    }
}
