//! Runs the threads of one block. Each is a plain call until it has to wait; then it keeps its
//! fiber, and another fiber goes on with the rest.

use std::ops::Range;

use super::fiber::{Context, Fiber, switch};
use super::machine::machine;
use super::shadow::{Stamp, Time};
use crate::device::Address;
use crate::run::{Dim3, ErrorCode};

pub const WARP: usize = 32;
const MAX_THREADS: usize = 1024;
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

/// Whether the address is in `threadIdx` or its like. clang++ has their reads watched, and g++ does not.
pub fn is_built_in(address: Address) -> bool {
    let all = [
        &raw const THREAD_INDEX,
        &raw const BLOCK_INDEX,
        &raw const BLOCK_SIZE,
        &raw const GRID_SIZE,
    ];
    all.iter().any(|&start| address.wrapping_sub(start as Address) < size_of::<Dim3>() as u64)
}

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
}

/// As in `support.cpp`.
#[repr(C)]
pub struct Exchange {
    values: [u64; WARP],
    pub lanes: u32,
}

pub struct Block {
    indices: Vec<Dim3>,
    states: Vec<State>,
    fibers: Vec<Fiber>,
    /// Indices into `fibers`: of the one that each waiting thread is on, of the spare ones, and of the one that runs.
    fiber_of: Vec<usize>,
    idle: Vec<usize>,
    running: usize,
    scheduler: Context,
    stopped: Option<Stop>,
    unstarted: Range<usize>,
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
            fibers: Vec::new(),
            fiber_of: vec![0; MAX_THREADS],
            idle: Vec::new(),
            running: 0,
            scheduler: Context::default(),
            stopped: None,
            unstarted: 0..0,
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

/// All that a fiber ever does.
extern "C" fn start_threads() -> ! {
    loop {
        while let Some(thread) = machine().block.unstarted.next() {
            let now = machine();
            now.block.enter(thread, now.time);
            let kernel = &now.library.kernels[now.launch.kernel];
            // SAFETY: the arguments were copied from a call of this kernel's own stub.
            unsafe { (kernel.call)(kernel.function, now.arguments.as_ptr()) };
            let now = machine();
            now.settle_thread();
            now.block.idle_turns = 0;
            now.block.states[now.block.thread] =
                if now.block.has_returned { State::Returned } else { State::Finished };
        }
        let block = &mut machine().block;
        block.idle.push(block.running);
        pause();
    }
}

/// Inlined, like `wait`, so that the processor predicts the return into the next thread from the call out of the last.
#[inline(always)]
fn resume(fiber: usize) -> Result<(), Stop> {
    let block = &mut machine().block;
    (block.running, block.stack) = (fiber, block.fibers[fiber].floor());
    // SAFETY: the fiber is new or has paused, and only this function resumes it.
    unsafe { switch(&raw mut block.scheduler, block.fibers[fiber].context) };
    machine().block.stopped.map_or(Ok(()), Err)
}

#[inline(always)]
fn pause() {
    let block = &mut machine().block;
    // SAFETY: a fiber runs only inside `resume`, which has stored the scheduler's context.
    unsafe { switch(&raw mut block.fibers[block.running].context, block.scheduler) };
}

fn start(threads: Range<usize>) -> Result<(), Stop> {
    machine().block.unstarted = threads;
    while !machine().block.unstarted.is_empty() {
        let Block { idle, fibers, .. } = &mut machine().block;
        if idle.is_empty() {
            idle.push(fibers.len());
            fibers.push(Fiber::new(start_threads, fibers.len()));
        }
        resume(idle.pop().expect("filled above"))?;
    }
    Ok(())
}

/// After a stop, the fibers that were in mid-kernel can never be used again.
fn abandon_fibers() {
    let block = &mut machine().block;
    block.stopped = None;
    block.idle.clear();
    block.fibers.clear();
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
            if now.block.states[thread] == State::Ready {
                let later = now.block.fiber_of[(thread + 2) % MAX_THREADS];
                now.block.fibers.get(later).inspect(|fiber| fiber.warm());
                now.block.enter(thread, now.time);
                resume(now.block.fiber_of[thread])?;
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
    abandon_fibers();
    Some(stop)
}

/// Runs one thread that the launch does not have. It must never wait.
pub fn run_alone(block: Dim3, thread: Dim3) -> Result<(), Stop> {
    let own = std::mem::replace(&mut machine().block.indices[0], thread);
    // SAFETY: as in `shape`.
    unsafe { BLOCK_INDEX = block };
    let result = start(0..1).inspect_err(|_| abandon_fibers());
    machine().block.indices[0] = own;
    result
}

/// From inside a kernel: lets other threads run.
#[inline(always)]
pub fn wait(state: State) {
    machine().settle_thread();
    let block = &mut machine().block;
    (block.states[block.thread], block.fiber_of[block.thread]) = (state, block.running);
    pause();
}

/// From inside a kernel: ends the launch.
pub fn stop(why: Stop) -> ! {
    machine().settle_thread();
    machine().block.stopped = Some(why);
    pause();
    unreachable!("a stopped thread is never resumed")
}

/// Gives the number of threads that voted.
#[inline(always)]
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
