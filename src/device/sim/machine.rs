//! The simulator's state, and the running of one launch.

use std::ffi::c_void;
use std::ops::Range;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::access::Written;
use super::block::{self, Block, Stop};
use super::coverage::{self, Gap, Trial};
use super::guard::Guard;
use super::library::Library;
use super::map::Maps;
use super::memory::Regions;
use super::reductions;
use super::report::Reported;
use super::shadow::{LAST_TIME, Time};
use crate::device::{Address, DeviceResult};
use crate::run::units::count;
use crate::run::{Dim3, Site};
use crate::source::Program;
use crate::source::statements::stuck_loops;
use crate::source::token::tokenize;
use crate::trace::{Trace, give_up};

/// About what one core gets through in a second, so that a launch that cannot finish is refused early.
const STEPS_PER_SECOND: u64 = 100_000_000;
/// A step is one access. Starting a thread costs about this many.
const STEPS_PER_THREAD: u64 = 4;
/// A launch's cost is projected once this much of it has run.
const FAIR_SAMPLE: u64 = 5_000_000;

#[derive(Clone)]
pub struct Launch {
    pub kernel: usize,
    pub site: Site,
    pub grid: Dim3,
    pub block: Dim3,
    pub shared_bytes: u64,
    /// Each argument's bytes, aligned for any type.
    pub values: Vec<Vec<u128>>,
}

/// Earlier work that nothing orders before the present work.
#[derive(Clone)]
pub struct Concurrent {
    pub times: Range<Time>,
    /// As in `the copy on line 12`.
    pub what: String,
}

pub struct Machine {
    pub trace: &'static Trace,
    pub program: Program,
    pub library: Library,
    pub regions: Regions,
    pub guard: Guard,
    pub block: Block,
    pub time: Time,
    pub launch_start: Time,
    /// When each block of the launch began.
    pub block_starts: Vec<Time>,
    pub concurrent: Vec<Concurrent>,
    /// When each atomic variable last handed earlier writes on to others.
    pub released: FxHashMap<Address, Time>,
    pub launch: Launch,
    pub arguments: Vec<*const c_void>,
    pub is_running: bool,
    pub steps: u64,
    max_steps: u64,
    /// Shortly before the time limit. Past it, a simulator that still finishes blocks is the slow one.
    deadline: Option<Instant>,
    /// The launch has done something that a second, identical block would not merely repeat.
    pub has_consequences: bool,
    /// The latest write, whose value is not in memory until its hook has returned.
    pub written: Written,
    pub trial: Option<Trial>,
    pub gaps: Vec<Gap>,
    pub tried: Vec<(Site, Dim3, Dim3)>,
    pub maps: Maps,
    pub reported: Reported,
    pub clock: i64,
}

static mut MACHINE: *mut Machine = std::ptr::null_mut();

#[inline(always)]
pub fn is_installed() -> bool {
    // SAFETY: it is written once, before the program starts.
    !unsafe { MACHINE }.is_null()
}

/// Kernels call back with no context, so the state is global. Use the reference at once: never
/// keep it across a kernel's code or a switch of threads.
#[inline(always)]
pub fn machine() -> &'static mut Machine {
    // SAFETY: the runtime's lock lets in one host thread at a time, and simulated threads take turns on it.
    unsafe { &mut *MACHINE }
}

impl Machine {
    pub fn install(
        trace: &'static Trace,
        program: &Program,
        (library, regions): (Library, Regions),
        seconds: u64,
        thread_maps: bool,
    ) {
        let one = Dim3::new(1, 1, 1);
        let machine = Self {
            guard: Guard::new(program),
            program: program.clone(),
            block: Block::new(),
            time: 0,
            launch_start: 0,
            block_starts: Vec::new(),
            concurrent: Vec::new(),
            released: FxHashMap::default(),
            launch: Launch {
                kernel: 0,
                site: Site::default(),
                grid: one,
                block: one,
                shared_bytes: 0,
                values: Vec::new(),
            },
            arguments: Vec::new(),
            is_running: false,
            steps: 0,
            max_steps: seconds * STEPS_PER_SECOND,
            deadline: Some(Instant::now() + Duration::from_secs(seconds).mul_f32(0.8)),
            has_consequences: false,
            written: Written::default(),
            trial: None,
            gaps: Vec::new(),
            tried: Vec::new(),
            maps: Maps::new(thread_maps),
            reported: Reported::default(),
            clock: 0,
            trace,
            library,
            regions,
        };
        // SAFETY: the program has not started, so nothing reads it yet.
        unsafe { MACHINE = Box::into_raw(Box::new(machine)) };
    }

    pub fn tick(&mut self) -> Time {
        if self.time == LAST_TIME {
            give_up(
                self.trace,
                "it runs too many blocks and barriers to simulate. Use a smaller size".to_owned(),
            );
        }
        self.time += 1;
        self.time
    }

    pub fn kernel_name(&self) -> &str {
        &self.library.kernels[self.launch.kernel].name
    }

    fn begin(&mut self, launch: Launch) {
        self.launch = launch;
        self.arguments = self.launch.values.iter().map(|value| value.as_ptr().cast()).collect();
        self.regions.all[self.library.dynamic_shared].bytes = self.launch.shared_bytes;
        self.block.shape(self.launch.grid, self.launch.block);
        self.launch_start = self.tick();
        self.block_starts.clear();
        self.released.clear();
        (self.is_running, self.has_consequences) = (true, false);
        self.maps.begin(&self.launch);
        (self.library.take_float_trouble)();
    }

    /// Running out of time here is no fault of the program's, unless its text shows an endless loop.
    fn mind_the_time(&mut self) {
        let is_stuck = |text: &str| stuck_loops(&tokenize(text)).next().is_some();
        if self.deadline.take_if(|deadline| Instant::now() > *deadline).is_some()
            && !self.program.files.iter().any(|file| is_stuck(&file.text))
        {
            let reason = format!(
                "it was still launching {} on {} when its time ran out, so it is too large to simulate, or a loop around that never ends. \
                 Use a smaller size or fewer steps, or raise --time-limit",
                self.kernel_name(),
                self.launch.site
            );
            give_up(self.trace, reason)
        }
    }

    fn refuse(&self, steps_per_block: u64) -> ! {
        let Launch { site, grid, block, .. } = &self.launch;
        let threads = grid.count().saturating_mul(block.count());
        let fitting = (self.max_steps / 2 / steps_per_block).max(1) * block.count();
        let reason = format!(
            "the launch of {} on {site} is too large to simulate: it has {} threads, and about {} would work. \
             Use a smaller size, or raise --time-limit",
            self.kernel_name(),
            count(threads),
            count(1u64 << fitting.ilog2()),
        );
        give_up(self.trace, reason)
    }
}

pub fn run(launch: Launch) -> DeviceResult {
    let (blocks, thread_steps) = (launch.grid.count(), launch.block.count() * STEPS_PER_THREAD);
    machine().begin(launch);
    let (first_step, mut stop) = (machine().steps, None);
    for number in 0..blocks {
        stop = block::run(number);
        let machine = machine();
        if stop.is_some() {
            break;
        } else if number == 0 {
            reductions::find_unread_partial_results(machine);
        }
        machine.mind_the_time();
        machine.steps += thread_steps;
        let (spent, done) = (machine.steps - first_step, number + 1);
        let is_hopeless = thread_steps.saturating_mul(blocks) > machine.max_steps;
        if is_hopeless
            && !machine.has_consequences
            && !machine.program.mentions(&["blockIdx", "cooperative_groups"])
        {
            // Every other block would store the same values in the same places.
            break;
        } else if done < blocks
            && (is_hopeless
                || (spent > FAIR_SAMPLE
                    && (spent / done).saturating_mul(blocks) > machine.max_steps))
        {
            machine.refuse(spent / done);
        }
    }
    machine().hand_over_maps();
    if stop.is_none() {
        coverage::after_launch();
    }
    machine().is_running = false;
    match stop {
        Some(Stop::Fault(code)) => Err(code),
        Some(Stop::Abandon) | None => Ok(()),
    }
}
