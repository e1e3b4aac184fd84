//! Where the program's calls come in, by way of the bridge that `compile::bridge` makes.

use std::cell::{Cell, RefCell};
use std::ffi::CString;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};

use super::tracer::Origin;
use super::{Backend, runtime, tracer};
use crate::api::{self, Address, Arguments, Call, Configuration, Request, Stream};
use crate::compile::{Image, plain_name};
use crate::gpu;
use crate::run::{ErrorCode, Site};
use crate::trace::give_up;

/// The bridge has one for each function.
#[repr(C)]
pub struct Slot {
    symbol: Address,
    function: AtomicPtr<Function>,
}

pub struct Function {
    pub name: Arc<str>,
    decode: fn(&Arguments, Stream) -> Request,
    /// The stream that 0 stands for.
    default_stream: Stream,
    forwarded: Option<gpu::Function>,
}

static IS_UNLOADED: AtomicBool = AtomicBool::new(false);

/// nvcc links the runtime after the program's own code, so it shuts down before their global objects do.
pub extern "C" fn unload() {
    IS_UNLOADED.store(true, Ordering::Relaxed);
}

thread_local! {
    /// Each `<<<>>>` under way, and where it was. A stack, since a launch's arguments may themselves launch.
    static CONFIGURED: RefCell<Vec<(Configuration, usize)>> = const { RefCell::new(Vec::new()) };
    static LAUNCHING_FROM: Cell<Option<usize>> = const { Cell::new(None) };
}

impl Function {
    pub fn named(symbol: &str) -> Self {
        let per_thread = symbol.strip_suffix("_ptsz").or(symbol.strip_suffix("_ptds"));
        let name = per_thread.unwrap_or(symbol).trim_end_matches("_v2");
        let forwarded = match runtime().backend {
            Backend::Gpu(gpu) => Some(gpu.function(symbol).unwrap_or_else(|| {
                let reason = format!(
                    "it calls `{}`, which neither it nor NVIDIA's runtime defines",
                    plain_name(name)
                );
                give_up(runtime().trace, reason)
            })),
            Backend::Sim(_) => None,
        };
        let default_stream = if per_thread.is_some() { Stream::PER_THREAD } else { Stream::LEGACY };
        Self { name: name.into(), decode: api::decoder(name), default_stream, forwarded }
    }

    fn send(&self, call: &Call) -> u64 {
        match (self.forwarded, runtime().backend) {
            (Some(function), _) => function.call(call.arguments),
            (None, Backend::Sim(sim)) => sim.call(call),
            (None, Backend::Gpu(_)) => unreachable!("on a GPU every function is forwarded"),
        }
    }

    fn send_plainly(&self, request: Request, arguments: &Arguments) -> u64 {
        self.send(&Call {
            name: &self.name,
            request,
            arguments,
            site: &Site::default(),
            buffer_name: "",
            elements: &[],
        })
    }

    /// A call of the workbench's own, which is not traced.
    pub fn ask(&self, words: &[u64]) -> u64 {
        let arguments = Arguments::of(words);
        self.send_plainly((self.decode)(&arguments, self.default_stream), &arguments)
    }

    fn call(&self, arguments: &Arguments, returns_to: usize) -> u64 {
        let request = (self.decode)(arguments, self.default_stream);
        match request {
            // The runtime would only keep it until it is asked for, which is quicker done here.
            Request::Configure(configuration) => {
                CONFIGURED.with_borrow_mut(|stack| stack.push((configuration, returns_to)));
                return 0;
            }
            Request::TakeConfiguration => {
                if let Some((configuration, returns_to)) = CONFIGURED.with_borrow_mut(Vec::pop) {
                    LAUNCHING_FROM.set(Some(returns_to));
                    return configuration.write(arguments).err().unwrap_or_default().0 as u64;
                }
            }
            Request::RegisterBinary { .. } | Request::Untraced => {}
            Request::RegisterKernel { .. }
            | Request::RegisterVariable { .. }
            | Request::InitializeBinary
            | Request::GetKernel { .. } => {
                let result = self.send_plainly(request, arguments);
                tracer().note_registration(request);
                return result;
            }
            _ if IS_UNLOADED.load(Ordering::Relaxed)
                && self.name.trim_start_matches('_').starts_with("cuda") =>
            {
                return ErrorCode::UNLOADING.0 as u64;
            }
            _ => return self.trace(request, arguments, returns_to),
        }
        self.send_plainly(request, arguments)
    }

    fn trace(&self, request: Request, arguments: &Arguments, returns_to: usize) -> u64 {
        let origin = match LAUNCHING_FROM.take() {
            Some(caller) => Origin::Chevrons(caller),
            None => Origin::Call(returns_to),
        };
        let repeat = match (&request, self.forwarded) {
            (Request::Launch(launch), Some(forwarded)) => {
                tracer().begin_repeat(origin, launch).zip(Some(forwarded))
            }
            _ => None,
        };
        if let Some((repeat, forwarded)) = repeat {
            let code = ErrorCode(forwarded.call(arguments) as i32);
            match code {
                ErrorCode::SUCCESS => tracer().end_repeat(repeat),
                _ => tracer().end_failed_repeat(self, request, origin, code),
            }
            return code.0 as u64;
        }
        self.trace_afresh(request, arguments, origin)
    }

    #[inline(never)]
    fn trace_afresh(&self, request: Request, arguments: &Arguments, origin: Origin) -> u64 {
        let mut begun = tracer().begin(self, request, origin);
        let code = begun.settled.unwrap_or_else(|| {
            let (name, site, buffer_name) = (&*self.name, &begun.site, &*begun.buffer_name);
            let elements = begun.kernel.map_or(&[][..], |kernel| &kernel.elements);
            ErrorCode(self.send(&Call {
                name,
                request: begun.request,
                arguments,
                site,
                buffer_name,
                elements,
            }) as i32)
        });
        tracer().end(self, &mut begun, code);
        code.0 as u64
    }
}

#[unsafe(no_mangle)]
extern "C" fn wb_call(slot: &Slot, arguments: &Arguments, returns_to: usize) -> u64 {
    // SAFETY: the pointer is null, or was leaked below.
    let function = unsafe { slot.function.load(Ordering::Acquire).as_ref() }.unwrap_or_else(|| {
        let function = Box::leak(Box::new(Function::named(&api::text(slot.symbol))));
        slot.function.store(function, Ordering::Release);
        function
    });
    function.call(arguments, returns_to)
}

/// The program's library has been mapped, and none of its initializers has run. `inside` is an address in it.
#[unsafe(no_mangle)]
extern "C" fn wb_loaded(inside: usize) {
    let first_time = tracer().callers.note_library(inside);
    if let Some((base, image)) = first_time.zip(runtime().compiled.image.as_ref()) {
        register(base as u64, image);
    }
}

/// Does for the quick builder's device code what nvcc's own initializer does.
fn register(base: u64, image: &Image) {
    const WRAPPER_MAGIC_AND_VERSION: u64 = 0x4662_43b1 | 1 << 32;
    let call = |symbol, words: &[u64]| Function::named(symbol).call(&Arguments::of(words), 0);
    let c_string = |text: &str| CString::new(text).unwrap_or_default().into_raw() as u64;
    let code = std::fs::read(&image.built.path).unwrap_or_else(|error| {
        give_up(runtime().trace, format!("cannot read the compile cache: {error}"))
    });
    // The runtime keeps these pointers.
    let wrapper = Box::leak(Box::new([WRAPPER_MAGIC_AND_VERSION, code.leak().as_ptr() as u64, 0]));
    let binary = call("__cudaRegisterFatBinary", &[wrapper.as_ptr() as u64]);
    for kernel in &image.kernels {
        let (stub, name) = (base + kernel.stub, c_string(&kernel.symbol));
        let _ = api::write(base + kernel.mark, stub);
        call("__cudaRegisterFunction", &[binary, stub, name, name, u64::MAX]);
    }
    for variable in &image.variables {
        let name = c_string(&variable.symbol);
        call(
            "__cudaRegisterVar",
            &[
                binary,
                base + variable.offset,
                name,
                name,
                0,
                variable.bytes,
                variable.is_constant.into(),
            ],
        );
    }
    call("__cudaRegisterFatBinaryEnd", &[binary]);
}
