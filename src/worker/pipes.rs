//! A worker's standard streams. Nothing here blocks but [`Pipes::wait`].

use std::io::{ErrorKind, IsTerminal, Read, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout};

use crate::run::units::printable;

pub const MAX_OUTPUT_BYTES: usize = 16 << 20;
const MAX_INPUT_BYTES: usize = 256 << 20;
const CHUNK: usize = 1 << 16;

/// The workbench's own standard input, kept so that a second run reads the same as the first.
#[derive(Default)]
pub struct Input {
    read: Vec<u8>,
    has_ended: bool,
    has_prompted: bool,
}

pub struct Pipes<'i> {
    stdin: Option<(ChildStdin, &'i mut Input)>,
    sent: usize,
    /// Someone is typing the input, and must see the prompts.
    echoes: bool,
    stdout: Option<ChildStdout>,
    stderr: Option<ChildStderr>,
    pub output: [Vec<u8>; 2],
}

impl<'i> Pipes<'i> {
    /// With no `input`, the program reads an empty file.
    pub fn take(child: &mut Child, mut input: Option<&'i mut Input>) -> Self {
        let is_first =
            input.as_mut().is_some_and(|input| !std::mem::replace(&mut input.has_prompted, true));
        let pipes = Self {
            stdin: child.stdin.take().zip(input),
            sent: 0,
            echoes: is_first && std::io::stdin().is_terminal(),
            stdout: child.stdout.take(),
            stderr: child.stderr.take(),
            output: Default::default(),
        };
        for descriptor in pipes.descriptors() {
            // SAFETY: a plain system call, which refuses the -1 of a closed pipe.
            unsafe { libc::fcntl(descriptor, libc::F_SETFL, libc::O_NONBLOCK) };
        }
        pipes
    }

    fn descriptors(&self) -> [RawFd; 3] {
        [
            self.stdin.as_ref().map_or(-1, |(pipe, _)| pipe.as_raw_fd()),
            self.stdout.as_ref().map_or(-1, AsRawFd::as_raw_fd),
            self.stderr.as_ref().map_or(-1, AsRawFd::as_raw_fd),
        ]
    }

    pub fn is_overfull(&self) -> bool {
        self.output.iter().map(Vec::len).sum::<usize>() > MAX_OUTPUT_BYTES
    }

    /// Moves bytes for up to `milliseconds`. Tells whether `control` has something to read.
    pub fn wait(&mut self, control: RawFd, milliseconds: i32) -> bool {
        self.stdin.take_if(|(_, input)| input.has_ended && self.sent == input.read.len());
        let [stdin, stdout, stderr] = self.descriptors();
        let feed = match &self.stdin {
            Some((_, input)) if self.sent == input.read.len() => (libc::STDIN_FILENO, libc::POLLIN),
            _ => (stdin, libc::POLLOUT),
        };
        let mut watched =
            [(control, libc::POLLIN), feed, (stdout, libc::POLLIN), (stderr, libc::POLLIN)]
                .map(|(fd, events)| libc::pollfd { fd, events, revents: 0 });
        // SAFETY: the array is as long as we say.
        unsafe { libc::poll(watched.as_mut_ptr(), watched.len() as _, milliseconds) };
        if watched[1].revents != 0 {
            self.feed();
        }
        self.drain();
        watched[0].revents != 0
    }

    fn feed(&mut self) {
        let Some((pipe, input)) = &mut self.stdin else { return };
        if self.sent == input.read.len() {
            // Larger than the standard library's buffer, so that it holds nothing back from `poll`.
            let mut chunk = vec![0; CHUNK];
            let count = std::io::stdin().read(&mut chunk).unwrap_or(0);
            input.read.extend(&chunk[..count]);
            input.has_ended = count == 0 || input.read.len() > MAX_INPUT_BYTES;
        }
        match pipe.write(&input.read[self.sent..]) {
            Ok(count) => self.sent += count,
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            Err(_) => self.stdin = None,
        }
    }

    /// Takes all that the program has written so far.
    pub fn drain(&mut self) {
        fn drain(pipe: &mut Option<impl Read>, kept: &mut Vec<u8>, echoes: bool) {
            let (before, room) = (kept.len(), (MAX_OUTPUT_BYTES + 1).saturating_sub(kept.len()));
            // It ends with an error while the pipe is open and empty.
            pipe.take_if(|pipe| pipe.take(room as u64).read_to_end(kept).is_ok());
            if echoes {
                anstream::eprint!("{}", printable(&String::from_utf8_lossy(&kept[before..])));
            }
        }
        drain(&mut self.stdout, &mut self.output[0], self.echoes);
        drain(&mut self.stderr, &mut self.output[1], self.echoes);
    }
}
