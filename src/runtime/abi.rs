//! The types of `compile/include/runtime_bridge.h`. Its functions are the `wb_*` of this module's
//! siblings. They trust the program's pointers as NVIDIA's runtime does: a bad one ends the worker.

use std::ffi::{CStr, c_char, c_void};

use crate::run::Dim3;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct RawSite {
    pub file: *const c_char,
    pub line: i32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Caller {
    pub function: *const c_char,
    pub site: RawSite,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
#[allow(dead_code, reason = "C++ makes the values")]
pub enum Class {
    Struct,
    Signed,
    Unsigned,
    Real,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Scalar {
    pub class: Class,
    pub bytes: u32,
}

impl Scalar {
    /// # Safety
    /// `at` points to a value of this type, which is an integer.
    pub unsafe fn integer(self, at: *const c_void) -> i64 {
        let mut bytes = [0; 8];
        let length = (self.bytes as usize).clamp(1, 8);
        // SAFETY: the caller vouches for `length` bytes.
        unsafe { at.cast::<u8>().copy_to_nonoverlapping(bytes.as_mut_ptr(), length) };
        let spare = if self.class == Class::Signed { 64 - 8 * length } else { 0 };
        i64::from_le_bytes(bytes) << spare >> spare
    }

    /// # Safety
    /// `at` points to a value of this type, which is no struct.
    pub unsafe fn number(self, at: *const c_void) -> f64 {
        // SAFETY: the caller vouches for the type.
        unsafe {
            match (self.class, self.bytes) {
                (Class::Real, 4) => at.cast::<f32>().read_unaligned().into(),
                (Class::Real, _) => at.cast::<f64>().read_unaligned(),
                (Class::Unsigned, _) => self.integer(at) as u64 as f64,
                _ => self.integer(at) as f64,
            }
        }
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Parameter {
    /// For a pointer, what it points at.
    pub scalar: Scalar,
    pub bytes: u32,
    pub is_pointer: bool,
    pub read_only: bool,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Configuration {
    pub site: RawSite,
    pub grid: Dim3,
    pub block: Dim3,
    pub shared_bytes: u64,
    pub stream: u64,
    pub cooperative: bool,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct RawCopy {
    pub to: u64,
    pub to_pitch: u64,
    pub from: u64,
    pub from_pitch: u64,
    pub bytes: u64,
    pub rows: u64,
    pub kind: i32,
    pub asynchronous: bool,
    pub stream: u64,
}

#[derive(Clone, Copy)]
#[repr(u32)]
#[allow(dead_code, reason = "C++ makes the values")]
pub enum RawMemory {
    Device,
    Managed,
    Pinned,
}

#[derive(Clone, Copy)]
#[repr(u32)]
#[allow(dead_code, reason = "C++ makes the values")]
pub enum RawScope {
    Device,
    Stream,
    Event,
}

pub fn text(string: *const c_char) -> String {
    // SAFETY: the headers pass only C strings.
    unsafe { CStr::from_ptr(string) }.to_string_lossy().into_owned()
}
