//! Kernel launches, and questions about kernels.

use std::cell::RefCell;
use std::ffi::c_void;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::abi::{Caller, Class, Configuration, Parameter};
use super::{Runtime, runtime};
use crate::compile::{Compiled, KernelName};
use crate::device::{Device, DeviceResult, Kernel, LaunchRequest};
use crate::run::{Argument, Element, ErrorCode, Launch, Number, Op};

thread_local! {
    /// A stack, since a launch's arguments may themselves launch.
    static CONFIGURATIONS: RefCell<Vec<Configuration>> = const { RefCell::new(Vec::new()) };
}

pub struct Kernels {
    all: Vec<(KernelName, DeviceResult<Kernel>)>,
    /// By the address of a stub or of its mark.
    seen: FxHashMap<usize, usize>,
}

impl Kernels {
    /// Loads every kernel now, so that no launch's time includes loading.
    pub fn load(device: &mut dyn Device, compiled: &Compiled) -> Self {
        let compute = device.info().compute;
        let fits = compiled.target.image_for(compute).runs_on(compute);
        let load = |name: &KernelName| {
            let kernel = device.kernel(&name.signature);
            (
                name.clone(),
                kernel.and_then(|it| fits.then_some(it).ok_or(ErrorCode::NO_KERNEL_IMAGE)),
            )
        };
        Self { all: compiled.kernels.iter().map(load).collect(), seen: FxHashMap::default() }
    }

    fn index(&mut self, address: usize) -> Option<usize> {
        if let Some(&index) = self.seen.get(&address) {
            return Some(index);
        }
        let offset = (address - crate::device::library_base(address)?) as u64;
        let is_it =
            |(name, _): &(KernelName, _)| offset == name.mark_offset || offset == name.stub_offset;
        let index = self.all.iter().position(is_it)?;
        self.seen.insert(address, index);
        Some(index)
    }

    fn get(&mut self, address: usize) -> DeviceResult<Kernel> {
        self.index(address)
            .map_or(Err(ErrorCode::INVALID_DEVICE_FUNCTION), |index| self.all[index].1)
    }

    fn name(&mut self, address: usize) -> Arc<str> {
        self.index(address).map_or("kernel".into(), |index| self.all[index].0.name.as_str().into())
    }
}

impl Runtime {
    fn argument(&self, parameter: &Parameter, value: *const c_void) -> Argument {
        let scalar = parameter.scalar;
        // SAFETY: the stub passes each argument's address beside its type.
        unsafe {
            match scalar.class {
                _ if parameter.is_pointer => Argument::Pointer {
                    to: self.buffers.classify(*value.cast()),
                    element: Element { bytes: scalar.bytes, is_real: scalar.class == Class::Real },
                    read_only: parameter.read_only,
                },
                Class::Struct => Argument::Struct { bytes: parameter.bytes },
                Class::Real => Argument::Real(Number(scalar.number(value))),
                Class::Signed | Class::Unsigned => Argument::Integer(scalar.integer(value)),
            }
        }
    }

    fn launch(
        &mut self,
        mark: usize,
        at: Configuration,
        values: &[*mut c_void],
        parameters: &[Parameter],
    ) -> ErrorCode {
        let Configuration { grid, block, shared_bytes, cooperative, .. } = at;
        let arguments: Vec<_> = parameters
            .iter()
            .zip(values)
            .map(|(parameter, &value)| self.argument(parameter, value))
            .collect();
        let sizes: Vec<_> = parameters.iter().map(|parameter| parameter.bytes).collect();
        let (kernel, stream) = (self.kernels.get(mark), self.handles.stream_number(at.stream));
        let mut op = Op::Launch(Launch {
            grid,
            block,
            shared_bytes,
            stream,
            arguments,
            kernel_max_threads: None,
        });
        let place = self.calls.place_named(mark, at.site, || self.kernels.name(mark));
        let begun = self.begin_at(place, &op);
        let Op::Launch(launch) = &mut op else { unreachable!("made above") };

        let card_refuses = self
            .conditions
            .card
            .is_some_and(|card| card.limits().breach(grid, block, shared_bytes).is_some());
        // What the device itself would refuse is left to the device.
        let from_card =
            card_refuses && self.device.info().limits.breach(grid, block, shared_bytes).is_none();
        let result = kernel.and_then(|kernel| match self.handles.stream(at.stream)? {
            _ if from_card => Err(ErrorCode::INVALID_VALUE),
            _ if self.conditions.skip_kernels => Ok(()),
            stream => self.timed(&begun, stream, |runtime, site| {
                let (sizes, arguments) = (&sizes[..], &launch.arguments[..]);
                let request = LaunchRequest {
                    kernel,
                    site,
                    grid,
                    block,
                    shared_bytes,
                    stream,
                    cooperative,
                    values,
                    sizes,
                    arguments,
                };
                runtime.device.launch(&request)
            }),
        });
        if result.is_ok() {
            let host_ns = self.now_ns() - begun.start_ns;
            self.queue.launched(begun.index, host_ns, self.device.queue_was_full());
        } else if let Ok(kernel) = kernel {
            launch.kernel_max_threads =
                self.device.kernel_attribute(kernel, 0).ok().map(|most| most as u32);
        }
        self.end_as(begun, &op, result.err().unwrap_or_default(), from_card)
    }
}

#[unsafe(no_mangle)]
extern "C" fn wb_configure(configuration: &Configuration) {
    CONFIGURATIONS.with_borrow_mut(|stack| stack.push(*configuration));
}

/// The body of every kernel's stub.
///
/// # Safety
/// `values` and `parameters` each hold `count` entries.
#[unsafe(no_mangle)]
unsafe extern "C" fn wb_launch(
    mark: usize,
    values: *const *mut c_void,
    parameters: *const Parameter,
    count: u32,
) {
    use std::slice::from_raw_parts;
    // SAFETY: as the caller promises.
    let (values, parameters) = unsafe {
        (from_raw_parts(values, count as usize), from_raw_parts(parameters, count as usize))
    };
    let runtime = &mut *runtime();
    match CONFIGURATIONS.with_borrow_mut(Vec::pop) {
        Some(configuration) => {
            runtime.latest_launch = runtime.launch(mark, configuration, values, parameters)
        }
        None => {
            let name = runtime.kernels.name(mark);
            let reason = format!(
                "the kernel {name} was called like a function. Launch it with {name}<<<blocks, threads>>>(…)"
            );
            crate::trace::give_up(runtime.trace, reason)
        }
    }
}

/// The code of the launch that a stub has just made, for `cudaLaunchKernel` to return.
#[unsafe(no_mangle)]
extern "C" fn wb_launch_code(caller: Caller) -> ErrorCode {
    let runtime = &mut *runtime();
    let is_used = runtime.calls.uses_code(caller);
    if let Some(failed) =
        runtime.last_failed.filter(|_| is_used && runtime.latest_launch.is_failure())
    {
        runtime.trace.board().tallies[failed].checked.set(1);
    }
    runtime.latest_launch
}

#[unsafe(no_mangle)]
extern "C" fn wb_kernel_attribute(
    caller: Caller,
    stub: usize,
    attribute: i32,
    value: &mut i32,
    set: bool,
) -> ErrorCode {
    runtime().call(caller, Op::Other, |runtime| {
        let kernel = runtime.kernels.get(stub)?;
        match set {
            true => runtime.device.set_kernel_attribute(kernel, attribute, *value),
            false => runtime.device.kernel_attribute(kernel, attribute).map(|it| *value = it),
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn wb_occupancy(
    caller: Caller,
    stub: usize,
    threads: i32,
    shared_bytes: u64,
    blocks: &mut i32,
) -> ErrorCode {
    runtime().call(caller, Op::Other, |runtime| {
        *blocks = runtime.device.occupancy(runtime.kernels.get(stub)?, threads, shared_bytes)?;
        Ok(())
    })
}
