//! The worker's side: opens a device, loads the program and calls its `main`.

use std::ffi::{CString, c_char, c_void};
use std::fs::File;
use std::io::BufReader;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Context, Result};
use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};

use super::{CONTROL_FD, Job, Message, TRACE_FD, Undefined, receive, rehearsal, send, signals};
use crate::gpu::{Gpu, load_driver};
use crate::runtime::{self, Backend};
use crate::sim::{Setup, Sim};
use crate::tape;
use crate::trace::Trace;

type CallMain =
    unsafe extern "C" fn(*const c_void, i32, *const *const c_char, *const *const c_char) -> i32;

unsafe extern "C" {
    static stdout: *mut libc::FILE;
    static environ: *const *const c_char;
    fn on_exit(handler: extern "C" fn(i32, *mut c_void), argument: *mut c_void) -> i32;
}

/// The socket, and the process that owns it: a program's forks must not speak for it.
static CONTROL: OnceLock<(UnixStream, u32)> = OnceLock::new();

/// With no `gpu`, the device is the simulator.
pub fn main(gpu: Option<u32>, likely_runtime: Option<PathBuf>) -> ! {
    // SAFETY: the workbench opened both descriptors for this process alone.
    let (socket, trace) = unsafe {
        libc::fcntl(CONTROL_FD, libc::F_SETFD, libc::FD_CLOEXEC);
        (UnixStream::from_raw_fd(CONTROL_FD), File::from_raw_fd(TRACE_FD))
    };
    let (socket, _) = CONTROL.get_or_init(|| (socket, std::process::id()));
    let Err(error) = serve(socket, trace, gpu, likely_runtime);
    let message = match error.downcast() {
        Ok(Undefined(symbol)) => Message::Undefined(symbol),
        Err(error) => Message::Failed(format!("{error:#}")),
    };
    let _ = send(socket, &message);
    // SAFETY: it ends the process.
    unsafe { libc::_exit(2) }
}

fn open_gpu(socket: &UnixStream, ordinal: u32) -> Result<Gpu> {
    send(socket, &Message::DriverFound(load_driver()?))?;
    let mut gpu = Gpu::probe(ordinal)?;
    send(socket, &Message::Probed(gpu.info.clone()))?;
    gpu.open_context()?;
    Ok(gpu)
}

fn serve(
    socket: &'static UnixStream,
    trace: File,
    gpu: Option<u32>,
    likely_runtime: Option<PathBuf>,
) -> Result<std::convert::Infallible> {
    let trace: &'static Trace = Box::leak(Box::new(Trace::map(&{ trace })?));
    let gpu = gpu.map(|ordinal| open_gpu(socket, ordinal)).transpose()?;
    if let Some(runtime) = &likely_runtime {
        Gpu::start_runtime(runtime);
        // SAFETY: every program loads the C++ library, whose initializers have no preconditions.
        std::mem::forget(unsafe { Library::new("libstdc++.so.6") });
    }
    send(socket, &Message::Ready)?;
    let mut control = BufReader::new(socket);
    let job: &'static Job = Box::leak(receive(&mut control).context("the workbench has gone")?);
    set_environment(job);
    std::thread::spawn(move || {
        receive::<()>(&mut control);
        // SAFETY: the workbench has gone, so this ends our process group, the program's forks included.
        unsafe { libc::kill(0, libc::SIGKILL) };
    });

    let Job { program, compiled, .. } = job;
    let backend = match gpu {
        Some(mut gpu) => {
            gpu.load(&compiled.libraries).map(|()| Backend::Gpu(Box::leak(Box::new(gpu))))?
        }
        None => {
            let setup = Setup {
                trace,
                program,
                compiled,
                seconds: job.seconds,
                draws_maps: job.thread_maps,
                is_judged: job.is_judged,
                backwards: job.backwards,
                counting: job.counting,
            };
            let tape = job.tape.as_deref().map(tape::Writer::open).transpose();
            let tape = tape.context("cannot open the file for the replay")?;
            Backend::Sim(Box::leak(Box::new(Sim::new(setup, tape))))
        }
    };
    // SAFETY: the bridge has no initializers.
    std::mem::forget(unsafe { Library::open(Some(&compiled.bridge), RTLD_NOW | RTLD_GLOBAL) }?);
    if let Backend::Gpu(_) = backend {
        Gpu::expose(&compiled.libraries)?;
    }
    signals::install(trace, &compiled.host.path);
    let words = std::iter::once(&job.program.main().name).chain(&job.arguments);
    let words = words.map(|word| CString::new(&**word)).collect::<Result<Vec<_>, _>>()?;
    runtime::install(backend, trace, program, compiled, job.conditions.clone())?;
    if job.rehearsal {
        rehearsal::begin().context("this system cannot hold back a program's side effects")?;
    }
    run_program(&job.compiled.host.path, &words)
}

fn set_environment(job: &Job) {
    let inherited = std::env::vars_os().map(|(name, _)| name);
    // SAFETY: the only other threads are the driver's, which read the environment as they start.
    unsafe {
        inherited
            .filter(|name| name.as_encoded_bytes().starts_with(b"WB_"))
            .for_each(|name| std::env::remove_var(name));
        for (name, value) in &job.settings {
            std::env::set_var(format!("WB_{name}"), value.to_string());
        }
    }
}

fn run_program(library: &std::path::Path, words: &[CString]) -> Result<std::convert::Infallible> {
    let arguments: Vec<_> =
        words.iter().map(|word| word.as_ptr()).chain([std::ptr::null()]).collect();
    // SAFETY: running the user's program is this process's purpose, and `main` has C's signature.
    unsafe {
        // Rust ignores this signal, and a C program does not.
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
        // As on a terminal, so that a crash loses no finished line.
        libc::setvbuf(stdout, std::ptr::null_mut(), libc::_IOLBF, 1 << 16);
        // Registered first, so that it runs after the program's own destructors.
        on_exit(exited, std::ptr::null_mut());
        let library = Library::open(Some(library), RTLD_NOW).map_err(unlinked)?;
        libc::atexit(runtime::unload);
        let (call, main) = (library.get::<CallMain>("wb_call_main")?, *library.get("main")?);
        libc::exit(call(main, words.len() as i32, arguments.as_ptr(), environ))
    }
}

fn unlinked(error: libloading::Error) -> anyhow::Error {
    let text = format!("{:#}", anyhow::Error::from(error));
    match text.split_once("undefined symbol: ") {
        Some((_, symbol)) => Undefined(symbol.to_owned()).into(),
        None => anyhow::anyhow!("cannot load the program: {text}"),
    }
}

/// Lets queued work run, to see what it does. Under NVIDIA's runtime its `printf` would be lost, so it is here.
pub(super) fn finish_quietly() {
    if let Ok(nowhere) = File::open("/dev/null") {
        // SAFETY: both descriptors are open.
        unsafe { libc::dup2(nowhere.as_raw_fd(), libc::STDOUT_FILENO) };
    }
    runtime::finish();
}

pub(super) fn is_fork() -> bool {
    CONTROL.get().is_none_or(|(_, owner)| *owner != std::process::id())
}

extern "C" fn exited(status: i32, _: *mut c_void) {
    let Some((socket, _)) = CONTROL.get().filter(|_| !is_fork()) else { return };
    // SAFETY: null flushes every open stream.
    unsafe { libc::fflush(std::ptr::null_mut()) };
    finish_quietly();
    let _ = send(socket, &Message::Exited(status & 0xff));
    // Closing a context holds up the next run's driver calls, so the workbench picks the moment.
    loop {
        std::thread::park();
    }
}
