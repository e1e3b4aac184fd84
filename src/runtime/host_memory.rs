//! How much room the host's end of a copy has, so that a simulated run can see a copy overrun it.
//! The linker routes the program's own allocations through here.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_void};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex};

use super::callers::{Callers, Frame, walk_stack};
use crate::api::Address;
use crate::sim::locked;

/// Off on a GPU, where it would slow the host code that is being timed.
pub static IS_FOLLOWED: AtomicBool = AtomicBool::new(false);

/// The size that was asked for, and the size that the allocator really gave.
static ALLOCATIONS: Mutex<BTreeMap<Address, (u64, usize)>> = Mutex::new(BTreeMap::new());

/// A variable or an allocation of the host's.
pub struct Object {
    pub start: Address,
    pub bytes: u64,
    /// `None` for an allocation.
    pub name: Option<String>,
}

pub fn object_at(address: Address, callers: &Callers) -> Option<Object> {
    let variable = |(name, within, bytes): (String, u64, u64)| Object {
        start: address - within,
        bytes,
        name: Some(name),
    };
    allocation_at(address)
        .or_else(|| callers.debugging.global_at(callers.offset(address)).map(variable))
        .or_else(|| local_at(address, callers).map(variable))
}

fn allocation_at(address: Address) -> Option<Object> {
    let (&start, &(bytes, usable)) = locked(&ALLOCATIONS).range(..=address).next_back()?;
    // The C library may have resized it out of our sight, as `getline` does.
    // SAFETY: it reads the allocator's header, just below memory that the program is about to use.
    let is_unchanged = || unsafe { libc::malloc_usable_size(start as *mut c_void) } == usable;
    (address - start < bytes && is_unchanged()).then_some(Object { start, bytes, name: None })
}

fn local_at(address: Address, callers: &Callers) -> Option<(String, u64, u64)> {
    let (mut inner, mut found) = (None::<Frame>, None);
    walk_stack(&mut |outer| {
        let holder = inner
            .replace(outer)
            .filter(|frame| (frame.stack..outer.stack).contains(&(address as usize)));
        let Some(frame) = holder else { return outer.stack as u64 <= address };
        let in_call = callers.offset(frame.returns_to as u64).wrapping_sub(1);
        found = callers.debugging.local_at(in_call, address as i64 - outer.stack as i64);
        false
    });
    found
}

fn follow(start: *mut c_void, bytes: usize) -> *mut c_void {
    if IS_FOLLOWED.load(Ordering::Relaxed) && !start.is_null() {
        // SAFETY: the allocator has just given it out.
        let usable = unsafe { libc::malloc_usable_size(start) };
        locked(&ALLOCATIONS).insert(start as Address, (bytes as u64, usable));
    }
    start
}

fn forget(start: *mut c_void) -> *mut c_void {
    if IS_FOLLOWED.load(Ordering::Relaxed) {
        locked(&ALLOCATIONS).remove(&(start as Address));
    }
    start
}

// SAFETY, for all below: each passes the program's own call on unchanged.

#[unsafe(no_mangle)]
extern "C" fn __wrap_malloc(bytes: usize) -> *mut c_void {
    follow(unsafe { libc::malloc(bytes) }, bytes)
}

#[unsafe(no_mangle)]
extern "C" fn __wrap_calloc(count: usize, each: usize) -> *mut c_void {
    follow(unsafe { libc::calloc(count, each) }, count.saturating_mul(each))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_realloc(start: *mut c_void, bytes: usize) -> *mut c_void {
    follow(unsafe { libc::realloc(forget(start), bytes) }, bytes)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_free(start: *mut c_void) {
    unsafe { libc::free(forget(start)) }
}

/// `new` and `new[]`.
#[unsafe(export_name = "__wrap__Znwm")]
extern "C-unwind" fn new(bytes: usize) -> *mut c_void {
    type New = extern "C-unwind" fn(usize) -> *mut c_void;
    // Only the C++ library's own can call a handler and throw `bad_alloc`.
    static REAL: LazyLock<New> = LazyLock::new(|| unsafe {
        const LIBRARY: &CStr = c"libstdc++.so.6";
        std::mem::transmute(libc::dlsym(
            libc::dlopen(LIBRARY.as_ptr(), libc::RTLD_LAZY),
            c"_Znwm".as_ptr(),
        ))
    });
    let start = unsafe { libc::malloc(bytes.max(1)) };
    follow(if start.is_null() { REAL(bytes) } else { start }, bytes)
}

#[unsafe(export_name = "__wrap__Znam")]
extern "C-unwind" fn new_array(bytes: usize) -> *mut c_void {
    new(bytes)
}

/// Every form of `delete` ends in this one. The C++ library frees some of what the program
/// allocates, such as a string's text, so this replaces its own too.
#[unsafe(export_name = "_ZdlPv")]
unsafe extern "C" fn delete(start: *mut c_void) {
    unsafe { __wrap_free(start) }
}
