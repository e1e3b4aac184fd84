//! A fresh process for each run: this binary, re-executed. A crash, a hang or a lost context ends
//! only that process. [`Worker`] is the workbench's end, and [`main`] the worker's.

mod child;
mod pipes;
mod process;
mod rehearsal;
mod signals;

use std::io::{self, BufRead, Write};
use std::os::fd::RawFd;
use std::os::unix::net::UnixStream;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::compile::Compiled;
use crate::run::{Counting, DeviceInfo, Settings};
use crate::runtime::Conditions;
use crate::source::Program;
pub use child::main;
pub use pipes::Input;
pub use process::{Activity, Finished, Stage, Undefined, Worker};

/// The first argument of a worker. A second one is the number of its GPU, and a third a runtime to start.
pub const ARGUMENT: &str = "__worker";

/// High, so that the program's own files get the numbers that they would get anyway.
const CONTROL_FD: RawFd = 200;
const TRACE_FD: RawFd = 201;
/// Asks the worker to note where the program is, and to end.
const TIME_IS_UP: i32 = libc::SIGXCPU;

#[derive(Debug, Serialize, Deserialize)]
pub struct Job {
    pub program: Program,
    pub compiled: Compiled,
    pub conditions: Conditions,
    pub settings: Settings,
    pub arguments: Vec<String>,
    pub seconds: u64,
    pub thread_maps: bool,
    /// Where the simulator is to write a tape.
    pub tape: Option<std::path::PathBuf>,
    pub is_judged: bool,
    pub backwards: bool,
    pub counting: Counting,
    /// The program changes nothing outside its process: another run will do that.
    pub rehearsal: bool,
}

/// What a worker tells the workbench, in this order.
#[derive(Debug, Serialize, Deserialize)]
enum Message {
    /// With the newest CUDA that it supports.
    DriverFound(u32),
    Probed(DeviceInfo),
    Ready,
    Exited(i32),
    Failed(String),
    /// The program uses this symbol, and nothing defines it.
    Undefined(String),
}

fn send(mut socket: &UnixStream, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    socket.write_all(&line)
}

/// `None` once the other end has gone.
fn receive<T: DeserializeOwned>(socket: &mut impl BufRead) -> Option<T> {
    let mut line = String::new();
    socket.read_line(&mut line).ok()?;
    serde_json::from_str(&line).ok()
}
