//! PTX's four ways of rounding, for formats narrower than a double.

use crate::ptx::{Instruction, Kind, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    Nearest,
    TowardZero,
    Down,
    Up,
}

impl Rounding {
    pub fn of(instruction: &Instruction) -> Self {
        let named = instruction.modifiers.iter().find_map(|word| match *word {
            "rz" | "rzi" => Some(Self::TowardZero),
            "rm" | "rmi" => Some(Self::Down),
            "rp" | "rpi" => Some(Self::Up),
            _ => None,
        });
        named.unwrap_or(Self::Nearest)
    }

    #[inline(always)]
    pub fn to_whole(self, value: f64) -> f64 {
        match self {
            Self::Nearest => value.round_ties_even(),
            Self::TowardZero => value.trunc(),
            Self::Down => value.floor(),
            Self::Up => value.ceil(),
        }
    }
}

/// The double beside `rounded + error` whose last bit is set, unless the error is 0.
/// Rounding that to a narrower format gives what rounding the exact value would.
#[inline(always)]
pub fn to_odd(rounded: f64, error: f64) -> f64 {
    let bits = rounded.to_bits();
    if error == 0.0 || !rounded.is_finite() {
        return rounded;
    }
    let overshoots = (error < 0.0) != (rounded < 0.0);
    f64::from_bits((bits - u64::from(overshoots)) | 1)
}

/// `a + b`, rounded to odd.
#[inline(always)]
pub fn sum(a: f64, b: f64, rounding: Rounding) -> f64 {
    // Only when rounding down do opposites cancel to a negative zero.
    let total = if rounding == Rounding::Down { -(-a - b) } else { a + b };
    let from_b = total - a;
    to_odd(total, (a - (total - from_b)) + (b - from_b))
}

#[inline(always)]
pub fn to_single(value: f64, rounding: Rounding) -> f32 {
    let nearest = value as f32;
    let is_beyond = f64::from(nearest).abs() > value.abs();
    let is_short = f64::from(nearest).abs() < value.abs();
    let outward = if value < 0.0 { Rounding::Down } else { Rounding::Up };
    match rounding {
        Rounding::Nearest => nearest,
        _ if rounding == outward => f32::from_bits(nearest.to_bits() + u32::from(is_short)),
        _ => f32::from_bits(nearest.to_bits() - u32::from(is_beyond)),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    exponent_bits: u32,
    fraction_bits: u32,
}

impl Format {
    const DOUBLE: Self = Self { exponent_bits: 11, fraction_bits: 52 };

    pub fn of(kind: Type) -> Self {
        let (exponent_bits, fraction_bits) = match (kind.kind, kind.bits) {
            (Kind::BrainFloat, _) => (8, 7),
            (_, 16) => (5, 10),
            (_, 32) => (8, 23),
            _ => return Self::DOUBLE,
        };
        Self { exponent_bits, fraction_bits }
    }

    pub fn sign(self) -> u64 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    fn infinity(self) -> u64 {
        self.sign() - (1 << self.fraction_bits)
    }

    fn least_exponent(self) -> i32 {
        2 - (1 << (self.exponent_bits - 1))
    }

    pub fn least_normal(self) -> f64 {
        self.last_place(self.least_exponent() + self.fraction_bits as i32)
    }

    /// The NaN that keeps the sign and the leading bits of a double's.
    pub fn nan_like(self, double: u64) -> u64 {
        let fraction = (double << 12 | 1 << 63) >> (64 - self.fraction_bits);
        ((double >> 63) * self.sign()) | self.infinity() | fraction
    }

    /// A number too small for a full fraction becomes 0, as `.ftz` asks.
    pub fn flush(self, bits: u64) -> u64 {
        if bits & self.infinity() == 0 { bits & self.sign() } else { bits }
    }

    pub fn decode(self, bits: u64) -> f64 {
        if self == Self::DOUBLE {
            return f64::from_bits(bits);
        }
        let magnitude = bits & (self.sign() - 1);
        let steps_up = (magnitude >> self.fraction_bits).saturating_sub(1);
        let size = match magnitude.cmp(&self.infinity()) {
            std::cmp::Ordering::Greater => f64::NAN,
            std::cmp::Ordering::Equal => f64::INFINITY,
            std::cmp::Ordering::Less => {
                let exponent = self.least_exponent() + steps_up as i32;
                (magnitude - (steps_up << self.fraction_bits)) as f64 * self.last_place(exponent)
            }
        };
        if bits & self.sign() == 0 { size } else { -size }
    }

    /// A GPU has one NaN for each narrow format: all bits set but the sign.
    pub fn encode(self, value: f64, rounding: Rounding) -> u64 {
        if self == Self::DOUBLE {
            return value.to_bits();
        } else if value.is_nan() {
            return self.sign() - 1;
        }
        let sign = if value.is_sign_negative() { self.sign() } else { 0 };
        if value.is_infinite() {
            return sign | self.infinity();
        }
        let own_exponent = (value.abs().to_bits() >> 52) as i32 - 1023;
        let exponent = own_exponent.max(self.least_exponent());
        let units = rounding.to_whole(value / self.last_place(exponent)).abs() as u64;
        let magnitude = (((exponent - self.least_exponent()) as u64) << self.fraction_bits) + units;
        let outward = if sign == 0 { Rounding::Up } else { Rounding::Down };
        let stays_finite = rounding != Rounding::Nearest && rounding != outward;
        sign | magnitude.min(self.infinity() - u64::from(stays_finite))
    }

    fn last_place(self, exponent: i32) -> f64 {
        f64::from_bits(((exponent - self.fraction_bits as i32 + 1023) as u64) << 52)
    }
}
