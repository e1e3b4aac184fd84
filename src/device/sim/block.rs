//! Runs the threads of one block. Each is a plain call until it has to wait; then it keeps its
//! coroutine, and another coroutine goes on with the rest.

use std::ops::Range;

use corosensei::stack::{DefaultStack, Stack};
use corosensei::{Coroutine, Yielder};

use super::machine::machine;
use super::shadow::{Stamp, Time};
use crate::device::Address;
use crate::run::{Dim3, ErrorCode};

pub const WARP: usize = 32;
const MAX_THREADS: usize = 1024;
/// CUDA gives a thread at most 512 KiB.
pub const STACK_BYTES: u64 = 1 << 20;
/// A warp that spins gives way to the others after this many rounds.
const ROUNDS_PER_TURN: usize = 256;

const ORIGIN: Dim3 = Dim3::new(0, 0, 0);
#[unsafe(export_name = "wb_sim_thread_index")]
static mut THREAD_INDEX: Dim3 = ORIGIN;
#[unsafe(export_name = "wb_sim_block_index")]
static mut BLOCK_INDEX: Dim3 = ORIGIN;
#[unsafe(export_name = "wb_sim_block_size")]
static mut BLOCK_SIZE: Dim3 = ORIGIN;
#[unsafe(export_name = "wb_sim_grid_size")]
static mut GRID_SIZE: Dim3 = ORIGIN;

/// Why a launch ends early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Fault(ErrorCode),
    /// The CPU cannot go on where a GPU would, as after a division by zero.
    Abandon,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Finished,
    /// Finished by an early `return`, which excuses it from later barriers.
    Returned,
    Ready,
    AtBarrier {
        place: u64,
    },
    /// A mask of 0 asks which lanes have come to the same place.
    AtWarp {
        mask: u32,
        place: u64,
    },
    Stopped(Stop),
}

/// As in `support.cpp`.
#[repr(C)]
pub struct Exchange {
    values: [u64; WARP],
    pub lanes: u32,
}

struct Fiber {
    coroutine: Coroutine<(), State, ()>,
    stack: Address,
}

impl Drop for Fiber {
    fn drop(&mut self) {
        // SAFETY: its stack holds only kernel frames and hooks that own nothing.
        unsafe { self.coroutine.force_reset() };
    }
}

pub struct Block {
    indices: Vec<Dim3>,
    states: Vec<State>,
    waiting: Vec<Option<Box<Fiber>>>,
    #[allow(clippy::vec_box, reason = "they move in and out of `waiting` at every switch")]
    idle: Vec<Box<Fiber>>,
    unstarted: Range<usize>,
    yielder: *const Yielder<(), State>,
    offers: Vec<u64>,
    /// The lanes that each thread met in its latest warp operation.
    groups: Vec<u32>,
    exchange: Exchange,
    votes: u32,
    pub vote_count: u32,
    pub has_returned: bool,

    pub thread: usize,
    /// The present thread and time.
    pub now: Stamp,
    pub stack: Address,
    pub start: Time,
    /// All that the block did before this time comes before all that it does now.
    pub barrier_time: Time,
    /// Likewise for all that anyone did, by way of an atomic.
    pub acquired: Time,
    /// When each thread last took part in a warp operation.
    pub warp_times: Vec<Time>,
    pub has_fenced: bool,
    /// Turns taken since a thread last wrote or finished.
    pub idle_turns: u64,
    /// The latest atomic's address, and how often in a row this thread has used it.
    pub spin: (Address, u32),
}

impl Block {
    pub fn new() -> Self {
        Self {
            indices: Vec::new(),
            states: Vec::new(),
            waiting: (0..MAX_THREADS).map(|_| None).collect(),
            idle: Vec::new(),
            unstarted: 0..0,
            yielder: std::ptr::null(),
            offers: vec![0; MAX_THREADS],
            groups: vec![0; MAX_THREADS],
            exchange: Exchange { values: [0; WARP], lanes: 0 },
            votes: 0,
            vote_count: 0,
            has_returned: false,
            thread: 0,
            now: Stamp::default(),
            stack: 0,
            start: 0,
            barrier_time: 0,
            acquired: 0,
            warp_times: vec![0; MAX_THREADS],
            has_fenced: false,
            idle_turns: 0,
            spin: (0, 0),
        }
    }

    pub fn shape(&mut self, grid: Dim3, block: Dim3) {
        self.indices = (0..block.count()).map(|number| index_in(block, number)).collect();
        self.states = vec![State::Finished; self.indices.len()];
        // SAFETY: kernels read these only while they run, on this thread.
        unsafe { (GRID_SIZE, BLOCK_SIZE) = (grid, block) };
    }

    fn enter(&mut self, thread: usize, time: Time) {
        (self.thread, self.now, self.has_returned, self.spin) =
            (thread, Stamp::new(time, thread as u32), false, (0, 0));
        // SAFETY: as in `shape`.
        unsafe { THREAD_INDEX = self.indices[thread] };
    }

    fn warp(&self, first: usize) -> Range<usize> {
        first..self.states.len().min(first + WARP)
    }

    /// Lets go of each group of lanes that is complete, or with `forced` of every group.
    fn release_lanes(&mut self, warp: Range<usize>, forced: bool) -> bool {
        let lanes = |wanted: &dyn Fn(State) -> bool| {
            (0..)
                .zip(&self.states[warp.clone()])
                .fold(0u32, |all, (lane, state)| all | u32::from(wanted(*state)) << lane)
        };
        let mut left = lanes(&|state| matches!(state, State::AtWarp { .. }));
        let (alive, mut released) =
            (lanes(&|state| !matches!(state, State::Finished | State::Returned)), 0);
        while left != 0 {
            let own = self.states[warp.start + left.trailing_zeros() as usize];
            let State::AtWarp { mask, .. } = own else { unreachable!("chosen above") };
            let group = lanes(
                &|state| matches!(state, State::AtWarp { mask: theirs, .. } if theirs == mask && (mask != 0 || state == own)),
            );
            left &= !group;
            if forced || mask & alive & !group == 0 {
                released |= group;
                warp.clone()
                    .filter(|thread| group >> (thread % WARP) & 1 != 0)
                    .for_each(|thread| self.groups[thread] = group);
            }
        }
        if released != 0 {
            let time = machine().tick();
            self.exchange.values.copy_from_slice(&self.offers[warp.start..warp.start + WARP]);
            for thread in warp.filter(|thread| released >> (thread % WARP) & 1 != 0) {
                (self.states[thread], self.warp_times[thread]) = (State::Ready, time);
            }
        }
        released != 0
    }
}

pub fn index_in(size: Dim3, number: u64) -> Dim3 {
    let (x, y) = (u64::from(size.x), u64::from(size.y));
    Dim3::new((number % x) as u32, (number / x % y) as u32, (number / x / y) as u32)
}

fn new_fiber() -> Box<Fiber> {
    let stack =
        DefaultStack::new(STACK_BYTES as usize).expect("address space for a thread's stack");
    let low = stack.base().get() as Address - STACK_BYTES;
    let work = |yielder: &Yielder<(), State>, ()| {
        loop {
            machine().block.yielder = yielder;
            while let Some(thread) = machine().block.unstarted.next() {
                let now = machine();
                now.block.enter(thread, now.time);
                let kernel = &now.library.kernels[now.launch.kernel];
                // SAFETY: the arguments were copied from a call of this kernel's own stub.
                unsafe { (kernel.call)(kernel.function, now.arguments.as_ptr()) };
                let now = machine();
                now.settle_thread();
                now.block.idle_turns = 0;
                now.block.states[thread] =
                    if now.block.has_returned { State::Returned } else { State::Finished };
            }
            yielder.suspend(State::Finished);
        }
    };
    Box::new(Fiber { coroutine: Coroutine::with_stack(stack, work), stack: low })
}

fn resume(mut fiber: Box<Fiber>) -> Result<(), Stop> {
    machine().block.stack = fiber.stack;
    let state = fiber.coroutine.resume(()).as_yield().expect("a fiber never returns");
    let block = &mut machine().block;
    match state {
        State::Stopped(stop) => return Err(stop),
        State::Finished => block.idle.push(fiber),
        _ => (block.states[block.thread], block.waiting[block.thread]) = (state, Some(fiber)),
    }
    Ok(())
}

fn start(threads: Range<usize>) -> Result<(), Stop> {
    machine().block.unstarted = threads;
    while !machine().block.unstarted.is_empty() {
        resume(machine().block.idle.pop().unwrap_or_else(new_fiber))?;
    }
    Ok(())
}

/// Takes a warp's lanes in turn, as if in lockstep. Tells whether any could go on.
fn advance(warp: Range<usize>) -> Result<bool, Stop> {
    for _ in 0..ROUNDS_PER_TURN {
        let block = &mut machine().block;
        let has_ready = block.states[warp.clone()].contains(&State::Ready);
        let at_warp =
            block.states[warp.clone()].iter().any(|state| matches!(state, State::AtWarp { .. }));
        // Lanes that wait for lanes which will never come go on without them.
        let released = at_warp
            && (block.release_lanes(warp.clone(), false)
                || (!has_ready && block.release_lanes(warp.clone(), true)));
        if !(has_ready || released) {
            return Ok(false);
        }
        for thread in warp.clone() {
            let now = machine();
            if let Some(fiber) =
                now.block.waiting[thread].take_if(|_| now.block.states[thread] == State::Ready)
            {
                now.block.enter(thread, now.time);
                resume(fiber)?;
            }
        }
    }
    Ok(true)
}

fn run_threads() -> Result<(), Stop> {
    let firsts = (0..machine().block.states.len()).step_by(WARP);
    let mut is_first_pass = true;
    loop {
        let mut is_busy = false;
        for first in firsts.clone() {
            if is_first_pass {
                start(machine().block.warp(first))?;
            }
            is_busy |= advance(machine().block.warp(first))?;
        }
        is_first_pass = false;
        if !is_busy && !pass_barrier() {
            return Ok(());
        }
    }
}

/// Every thread has finished or stands at a barrier. Tells whether any was at one.
fn pass_barrier() -> bool {
    let now = machine();
    let states = &now.block.states;
    let Some(&first @ State::AtBarrier { place }) =
        states.iter().find(|state| matches!(state, State::AtBarrier { .. }))
    else {
        return false;
    };
    if let Some(absent) =
        states.iter().position(|&state| state != first && state != State::Returned)
    {
        let present = states.iter().filter(|&&state| state == first).count();
        now.report_divergent_barrier(place, present, absent);
    }
    now.block.barrier_time = now.tick();
    now.block.vote_count = std::mem::take(&mut now.block.votes);
    now.block
        .states
        .iter_mut()
        .filter(|state| matches!(state, State::AtBarrier { .. }))
        .for_each(|state| *state = State::Ready);
    true
}

pub fn run(number: u64) -> Option<Stop> {
    let now = machine();
    let time = now.tick();
    now.block_starts.push(time);
    let block = &mut now.block;
    (block.start, block.barrier_time, block.acquired, block.has_fenced, block.votes) =
        (time, time, 0, false, 0);
    // SAFETY: as in `shape`.
    unsafe { BLOCK_INDEX = index_in(now.launch.grid, number) };
    let stop = run_threads().err()?;
    machine().block.waiting.fill_with(|| None);
    Some(stop)
}

/// Runs one thread that the launch does not have. It must never wait.
pub fn run_alone(block: Dim3, thread: Dim3) -> Result<(), Stop> {
    let own = std::mem::replace(&mut machine().block.indices[0], thread);
    // SAFETY: as in `shape`.
    unsafe { BLOCK_INDEX = block };
    let result = start(0..1);
    machine().block.indices[0] = own;
    result
}

/// From inside a kernel: lets other threads run.
pub fn wait(state: State) {
    let now = machine();
    now.settle_thread();
    let yielder = now.block.yielder;
    // SAFETY: it is the running coroutine's own, and lives on that coroutine's stack.
    unsafe { (*yielder).suspend(state) };
    machine().block.yielder = yielder;
}

/// From inside a kernel: ends the launch.
pub fn stop(why: Stop) -> ! {
    wait(State::Stopped(why));
    unreachable!("a stopped thread is never resumed")
}

/// Gives the number of threads that voted.
pub fn barrier(vote: bool, place: u64) -> u32 {
    if machine().trial.is_none() {
        machine().block.votes += u32::from(vote);
        wait(State::AtBarrier { place });
    }
    machine().block.vote_count
}

pub fn exchange(mask: u32, value: u64, place: u64) -> &'static Exchange {
    let block = &mut machine().block;
    block.offers[block.thread] = value;
    if machine().trial.is_none() {
        wait(State::AtWarp { mask, place });
    }
    let block = &mut machine().block;
    block.exchange.lanes = block.groups[block.thread];
    &block.exchange
}
