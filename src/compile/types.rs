//! The program's types, as far as the trace and the simulator need them.

use std::sync::Arc;

/// A number's type, laid out as in `hooks.h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[repr(C)]
pub struct Scalar {
    pub bytes: u32,
    pub is_real: bool,
    pub is_signed: bool,
}

impl Scalar {
    pub fn integer(self, bytes: &[u8]) -> i64 {
        let bits = bytes.iter().take(8).rev().fold(0, |bits, &byte| bits << 8 | i64::from(byte));
        let spare = if self.is_signed { 64 - 8 * bytes.len().clamp(1, 8) } else { 0 };
        bits << spare >> spare
    }

    pub fn number(self, bytes: &[u8]) -> f64 {
        let bits = self.integer(bytes);
        match (self.is_real, self.bytes) {
            (true, 4) => f32::from_bits(bits as u32).into(),
            (true, _) => f64::from_bits(bits as u64),
            _ if self.is_signed => bits as f64,
            _ => bits as u64 as f64,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// 0 for `void`, and for a type that the program never completes.
    pub bytes: u64,
    pub is_real: bool,
    /// In the order of their offsets.
    pub members: Vec<Member>,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub name: String,
    pub offset: u64,
    pub bytes: u64,
    /// `None` unless it is an array.
    pub element_bytes: Option<u64>,
}

#[derive(Clone, Debug)]
pub enum Parameter {
    Pointer { to: Arc<Layout>, is_read_only: bool },
    Number(Scalar),
    Struct { bytes: u32 },
}
