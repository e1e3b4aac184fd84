//! What a kernel calls, by way of `compile/sim/support.cpp`. Each `caller` is a return address in the kernel.

use std::ffi::{CStr, c_char};

use super::access::Access;
use super::block::{self, Exchange, State, Stop, WARP};
use super::machine::{is_installed, machine};
use super::memory::Space;
use super::shadow::{Manner, Stamp};
use crate::device::Address;
use crate::run::{ErrorCode, FindingKind};
use crate::trace::give_up;

/// A thread that uses one atomic this often in a row is waiting for another thread.
const SPIN: u32 = 16;
const MAX_IDLE_TURNS: u64 = 20_000_000;
/// An index this far outside its array leaves the memory around it too.
const FAR_INDEX: u64 = 1 << 14;
/// Long enough that a kernel which spins on the clock soon ends.
const CYCLES_PER_READING: i64 = 10_000;
const WAITS_FOR_A_BLOCK: &str = "its threads wait for another block, and the simulator runs one block at a time. Run it on a GPU";

unsafe extern "C" {
    static stdout: *mut libc::FILE;
}

/// As in `support.cpp`.
#[derive(PartialEq, Eq)]
#[repr(u32)]
#[allow(dead_code, reason = "C++ makes the values")]
enum AtomicRole {
    Adds,
    Tests,
    Replaces,
    Swaps,
}

#[inline(always)]
fn access(address: Address, bytes: u64, caller: Address, manner: Manner, writes: bool) {
    // Initializers at file scope, as of an `extern __shared__` array, run while the library loads.
    if !is_installed() {
        return;
    }
    let machine = machine();
    machine.access(Access { address, bytes, place: caller - machine.library.base, manner, writes });
}

fn place(caller: Address) -> u64 {
    caller - machine().library.base
}

fn text(string: *const c_char) -> String {
    // SAFETY: the support code passes C strings.
    unsafe { CStr::from_ptr(string) }.to_string_lossy().into_owned()
}

/// A thread on trial is not the program's, so its faults are nobody's.
fn end_trial() {
    if machine().trial.is_some() {
        block::stop(Stop::Abandon);
    }
}

#[unsafe(no_mangle)]
extern "C" fn wb_sim_read(address: Address, bytes: u64, caller: Address) {
    access(address, bytes, caller, Manner::Plain, false);
}

#[unsafe(no_mangle)]
extern "C" fn wb_sim_write(address: Address, bytes: u64, caller: Address) {
    access(address, bytes, caller, Manner::Plain, true);
}

#[inline(never)]
fn rare_access(address: Address, bytes: u64, caller: Address, manner: Manner, writes: bool) {
    access(address, bytes, caller, manner, writes);
}

/// Code that uses `volatile` counts on a warp's lanes keeping step.
#[unsafe(no_mangle)]
extern "C" fn wb_sim_volatile(address: Address, bytes: u64, caller: Address, writes: bool) {
    if address.wrapping_sub(machine().block.stack) >= super::fiber::STACK_BYTES {
        wb_sim_turn(caller);
        hand_over(address, writes && machine().block.has_fenced);
        rare_access(address, bytes, caller, Manner::Volatile, writes);
        machine().block.idle_turns *= u64::from(!writes);
    }
}

#[unsafe(no_mangle)]
extern "C" fn wb_sim_atomic(address: Address, bytes: u64, caller: Address, role: AtomicRole) {
    let spin = &mut machine().block.spin;
    *spin = (address, if spin.0 == address { spin.1 + 1 } else { 0 });
    if spin.1 > SPIN && role != AtomicRole::Tests {
        wb_sim_turn(caller);
    }
    let manner = if role == AtomicRole::Adds { Manner::Accumulates } else { Manner::Signals };
    // Locks are written with these two, often without a fence.
    let releases =
        matches!(role, AtomicRole::Replaces | AtomicRole::Swaps) || machine().block.has_fenced;
    hand_over(address, releases);
    rare_access(address, bytes, caller, manner, true);
}

/// Takes in what others released through this address, and perhaps releases all that came before.
fn hand_over(address: Address, releases: bool) {
    let machine = machine();
    if let Some(&time) = machine.released.get(&address) {
        machine.block.acquired = machine.block.acquired.max(time);
    }
    if releases {
        let time = machine.tick();
        machine.released.insert(address, time);
        machine.block.now = Stamp::new(time, machine.block.thread as u32);
    }
}

#[unsafe(no_mangle)]
extern "C" fn wb_sim_fence() {
    machine().block.has_fenced = true;
}

#[unsafe(no_mangle)]
extern "C" fn wb_sim_turn(_caller: Address) {
    let machine = machine();
    machine.block.idle_turns += 1;
    if machine.block.idle_turns > MAX_IDLE_TURNS {
        give_up(machine.trace, WAITS_FOR_A_BLOCK.to_owned());
    } else if machine.trial.is_none() {
        block::wait(State::Ready);
    }
}

#[unsafe(no_mangle)]
extern "C" fn wb_sim_grid_barrier() -> ! {
    give_up(machine().trace, WAITS_FOR_A_BLOCK.to_owned())
}

#[unsafe(no_mangle)]
extern "C" fn wb_sim_return() {
    machine().block.has_returned = true;
}

#[unsafe(no_mangle)]
extern "C" fn wb_sim_barrier(vote: bool, caller: Address) -> u32 {
    block::barrier(vote, place(caller))
}

#[unsafe(no_mangle)]
extern "C" fn wb_sim_exchange(mask: u32, value: u64, caller: Address) -> *const Exchange {
    block::exchange(mask | 1 << wb_sim_lane(), value, place(caller))
}

#[unsafe(no_mangle)]
extern "C" fn wb_sim_active_lanes(caller: Address) -> u32 {
    block::exchange(0, 0, place(caller)).lanes
}

#[unsafe(no_mangle)]
extern "C" fn wb_sim_lane() -> u32 {
    (machine().block.thread % WARP) as u32
}

#[unsafe(no_mangle)]
extern "C" fn wb_sim_clock() -> i64 {
    machine().clock += CYCLES_PER_READING;
    machine().clock
}

#[unsafe(no_mangle)]
extern "C" fn wb_sim_print(text: *const c_char, bytes: usize) {
    if machine().trial.is_none() {
        machine().has_consequences = true;
        // SAFETY: the support code passes that many bytes.
        unsafe { libc::fwrite(text.cast(), 1, bytes, stdout) };
    }
}

#[unsafe(no_mangle)]
extern "C" fn wb_sim_is_trial() -> bool {
    machine().trial.is_some()
}

#[unsafe(no_mangle)]
extern "C" fn wb_sim_malloc(bytes: u64) -> Address {
    /// The size of CUDA's own heap, unless a program changes it.
    const HEAP_BYTES: u64 = 8 << 20;
    end_trial();
    let block = (bytes <= HEAP_BYTES)
        .then(|| machine().regions.allocate("a block from malloc", Space::Device, bytes));
    block.flatten().unwrap_or(0)
}

fn fault(code: ErrorCode, caller: Address, what: String) -> ! {
    end_trial();
    machine().report_thread(FindingKind::KernelFault, place(caller), |_| {
        format!("{what}. A GPU stops the kernel with error {}.", code.0)
    });
    drop(what);
    block::stop(Stop::Fault(code))
}

#[unsafe(no_mangle)]
extern "C" fn wb_sim_assert(test: *const c_char, caller: Address) -> ! {
    fault(ErrorCode::ASSERT, caller, format!("fails the assertion `{}`", text(test)))
}

#[unsafe(no_mangle)]
extern "C" fn wb_sim_trap(caller: Address) -> ! {
    fault(ErrorCode::LAUNCH_FAILURE, caller, "traps".to_owned())
}

#[unsafe(no_mangle)]
extern "C" fn wb_sim_misaligned(address: Address, kind: *const c_char, caller: Address) {
    // A wild pointer is reported as that, by the access that follows.
    if machine().regions.holding(address).is_some() {
        fault(
            ErrorCode::MISALIGNED_ADDRESS,
            caller,
            format!(
                "uses {} at an address that is not aligned for it",
                text(kind).replace('\'', "`")
            ),
        );
    }
}

#[unsafe(no_mangle)]
extern "C" fn wb_sim_divide_by_zero(caller: Address) {
    end_trial();
    let what = "divides an integer by zero. A GPU raises no error and goes on with a meaningless result; the simulator ends the launch here.";
    machine().report_thread(FindingKind::DivisionByZero, place(caller), |_| what.to_owned());
    block::stop(Stop::Abandon);
}

#[unsafe(no_mangle)]
extern "C" fn wb_sim_overflow(
    left: i64,
    sign: u8,
    right: i64,
    bits: u32,
    traps: bool,
    caller: Address,
) {
    use crate::run::units::count;
    end_trial();
    machine().report_thread(FindingKind::SignedOverflow, place(caller), |_| {
        format!("computes {} {} {}, which does not fit a signed {bits}-bit integer. Use a wider or an unsigned type.", count(left), sign as char, count(right))
    });
    if traps {
        block::stop(Stop::Abandon);
    }
}

#[unsafe(no_mangle)]
extern "C" fn wb_sim_bad_index(index: i64, kind: *const c_char, caller: Address) {
    end_trial();
    machine().report_bad_index(place(caller), index, || text(kind));
    if index.unsigned_abs() > FAR_INDEX {
        block::stop(Stop::Fault(ErrorCode::ILLEGAL_ADDRESS));
    }
}
