//! The worker's side: opens a device, loads the program and calls its `main`.

use std::ffi::{CString, c_char, c_void};
use std::fs::File;
use std::io::BufReader;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::net::UnixStream;
use std::sync::OnceLock;

use anyhow::{Context, Result};
use libloading::os::unix::{Library, RTLD_NOW};

use super::{CONTROL_FD, Job, Message, TRACE_FD, receive, rehearsal, send, signals};
use crate::device::gpu::{Gpu, load_driver};
use crate::device::sim::Sim;
use crate::device::{Device, unlinked};
use crate::runtime;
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
pub fn main(gpu: Option<u32>) -> ! {
    // SAFETY: the workbench opened both descriptors for this process alone.
    let (socket, trace) = unsafe {
        libc::fcntl(CONTROL_FD, libc::F_SETFD, libc::FD_CLOEXEC);
        (UnixStream::from_raw_fd(CONTROL_FD), File::from_raw_fd(TRACE_FD))
    };
    let (socket, _) = CONTROL.get_or_init(|| (socket, std::process::id()));
    let Err(error) = serve(socket, trace, gpu);
    let _ = send(socket, &Message::Failed(format!("{error:#}")));
    // SAFETY: it ends the process.
    unsafe { libc::_exit(2) }
}

fn open_gpu(socket: &UnixStream, ordinal: u32) -> Result<Gpu> {
    load_driver()?;
    send(socket, &Message::DriverFound)?;
    let mut gpu = Gpu::probe(ordinal)?;
    send(socket, &Message::Probed(gpu.info().clone()))?;
    gpu.open_context()?;
    Ok(gpu)
}

fn serve(
    socket: &'static UnixStream,
    trace: File,
    gpu: Option<u32>,
) -> Result<std::convert::Infallible> {
    let trace: &'static Trace = Box::leak(Box::new(Trace::map(&{ trace })?));
    let gpu = gpu.map(|ordinal| open_gpu(socket, ordinal)).transpose()?;
    send(socket, &Message::Ready)?;
    let mut control = BufReader::new(socket);
    let job: Job = receive(&mut control).context("the workbench has gone")?;
    set_environment(&job);
    std::thread::spawn(move || {
        receive::<()>(&mut control);
        // SAFETY: the workbench has gone, so this ends our process group, the program's forks included.
        unsafe { libc::kill(0, libc::SIGKILL) };
    });

    let device: Box<dyn Device> = match gpu {
        Some(mut gpu) => gpu.load(&job.compiled.device).map(|()| Box::new(gpu))?,
        None => {
            let library = &job.compiled.device.path;
            Box::new(Sim::open(library, &job.program, job.seconds, job.thread_maps, trace)?)
        }
    };
    signals::install(trace, &job);
    let words = std::iter::once(&job.program.main().name).chain(&job.arguments);
    let words = words.map(|word| CString::new(&**word)).collect::<Result<Vec<_>, _>>()?;
    runtime::install(device, trace, job.program, &job.compiled, job.conditions);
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
        let (call, main) = (library.get::<CallMain>("wb_call_main")?, *library.get("main")?);
        libc::exit(call(main, words.len() as i32, arguments.as_ptr(), environ))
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
