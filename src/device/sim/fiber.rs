//! A stack for a simulated thread, and the switch between stacks.
//!
//! Coroutine libraries switch with a call and a return. A thread at a barrier then mispredicts two
//! returns at every switch. A plain jump mispredicts none.

use memmap2::{MmapMut, MmapOptions};

use super::memory::{page_bytes, protect};
use crate::device::Address;

/// CUDA gives a thread at most 512 KiB.
pub const STACK_BYTES: u64 = 1 << 20;

/// Where a stack that is not running left off.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Context(Address);

/// Dropping one that is in mid-run unwinds nothing, so its frames must own nothing.
pub struct Fiber {
    pub context: Context,
    stack: MmapMut,
}

impl Fiber {
    /// `number` staggers the stacks' tops. Were they alike within their pages, a block's threads
    /// would compete for the same few cache sets.
    pub fn new(entry: extern "C" fn() -> !, number: usize) -> Self {
        let length = (STACK_BYTES + page_bytes()) as usize;
        let mut stack = MmapOptions::new()
            .len(length)
            .stack()
            .no_reserve_swap()
            .map_anon()
            .expect("address space for a thread's stack");
        let guard = stack.as_ptr() as Address;
        protect(guard..guard + page_bytes(), libc::PROT_NONE);
        // `switch` takes 32 bytes off, and jumps to the first word. x86 expects a return address
        // above that: a zero there ends a backtrace.
        let frame =
            length - 64 - number % 9 * 448 - if cfg!(target_arch = "x86_64") { 8 } else { 0 };
        stack[frame..frame + 8].copy_from_slice(&(entry as usize).to_ne_bytes());
        Self { context: Context(guard + frame as Address), stack }
    }

    /// Starts the frames that it will return through on their way into the cache.
    #[inline(always)]
    pub fn warm(&self) {
        #[cfg(target_arch = "x86_64")]
        for line in 0..4 {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // SAFETY: a prefetch of any address is harmless.
            unsafe { _mm_prefetch::<_MM_HINT_T0>((self.context.0 + 64 * line) as *const i8) };
        }
    }

    /// Its lowest address that may be used.
    pub fn floor(&self) -> Address {
        self.stack.as_ptr() as Address + (self.stack.len() as u64 - STACK_BYTES)
    }
}

/// Notes in `from` where the running stack left off, and goes on where `to` did.
///
/// # Safety
/// `to` is a new fiber's context, or was stored by this function; its stack still exists; and it is used once.
#[inline(always)]
pub unsafe fn switch(from: *mut Context, to: Context) {
    // SAFETY: every register is either declared clobbered or kept on the stack.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::asm!(
            "sub rsp, 32", "lea rax, [rip + 2f]", "mov [rsp], rax", "mov [rsp + 8], rbx", "mov [rsp + 16], rbp",
            "mov [rdi], rsp", "mov rax, [rsi]", "mov rbx, [rsi + 8]", "mov rbp, [rsi + 16]", "lea rsp, [rsi + 32]",
            "jmp rax", "2:",
            in("rdi") from, in("rsi") to.0, out("r12") _, out("r13") _, out("r14") _, out("r15") _, clobber_abi("C"),
        );
    }
    // SAFETY: likewise.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!(
            "sub x3, sp, 32", "mov sp, x3", "adr x2, 2f", "stp x2, x19, [x3]", "str x29, [x3, 16]",
            "str x3, [x0]", "ldp x2, x19, [x1]", "ldr x29, [x1, 16]", "add sp, x1, 32", "mov x30, 0",
            "br x2", "2:",
            in("x0") from, in("x1") to.0, out("x20") _, out("x21") _, out("x22") _, out("x23") _, out("x24") _,
            out("x25") _, out("x26") _, out("x27") _, out("x28") _, clobber_abi("C"),
        );
    }
}
