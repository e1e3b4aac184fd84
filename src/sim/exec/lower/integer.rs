//! Integer arithmetic.

use super::Lowered;
use super::function::Lowering;
use super::lanewise::with_integer;
use crate::ptx::Type;
use crate::sim::exec::code::Action;

impl Lowering<'_, '_, '_> {
    pub(super) fn integer(&mut self) -> Lowered {
        let (kind, opcode) = (self.kind(0)?, self.instruction.opcode);
        if self.has("cc") || matches!(opcode, "addc" | "subc" | "madc") {
            return self.with_carry(kind);
        } else if kind.is_pair || self.has("sat") || self.has("relu") || self.has("hi") {
            return self.rare_integer(kind);
        }
        match (opcode, self.has("wide"), kind.bits, kind.is_signed()) {
            ("mul", true, 32, true) => self.binary(|a: i32, b: i32| i64::from(a) * i64::from(b)),
            ("mul", true, 32, false) => self.binary(|a: u32, b: u32| u64::from(a) * u64::from(b)),
            ("mad", true, 32, true) => {
                self.ternary(|a: i32, b, c: i64| c.wrapping_add(i64::from(a) * i64::from(b)))
            }
            ("mad", true, 32, false) => {
                self.ternary(|a: u32, b, c: u64| c.wrapping_add(u64::from(a) * u64::from(b)))
            }
            (_, true, ..) => self.rare_integer(kind),
            ("add", ..) => {
                with_integer!(kind, unsigned T => self.binary(T::wrapping_add), self.unknown())
            }
            ("sub", ..) => {
                with_integer!(kind, unsigned T => self.binary(T::wrapping_sub), self.unknown())
            }
            ("mul", ..) => {
                with_integer!(kind, unsigned T => self.binary(T::wrapping_mul), self.unknown())
            }
            ("neg", ..) => {
                with_integer!(kind, unsigned T => self.unary(T::wrapping_neg), self.unknown())
            }
            ("mad", ..) => with_integer!(
                kind,
                unsigned T => self.ternary(|a: T, b, c: T| a.wrapping_mul(b).wrapping_add(c)),
                self.unknown()
            ),
            ("min", ..) => with_integer!(kind, T => self.binary(<T as Ord>::min), self.unknown()),
            ("max", ..) => with_integer!(kind, T => self.binary(<T as Ord>::max), self.unknown()),
            ("abs", _, 32, _) => self.unary(i32::wrapping_abs),
            ("div" | "rem", ..) => self.division(kind, opcode == "div"),
            _ => self.rare_integer(kind),
        }
    }

    /// A GPU answers a division by zero with all bits set.
    fn division(&mut self, kind: Type, is_quotient: bool) -> Lowered {
        let (divisor, point) = (self.source(2, kind)?, self.point(|_| {})?);
        self.emit(Action::Divide { divisor, bits: kind.bits, point });
        match (kind.bits, kind.is_signed(), is_quotient) {
            (32, false, true) => self.binary(|a: u32, b| if b == 0 { !0 } else { quotient(a, b) }),
            (32, false, false) => self.binary(|a: u32, b: u32| {
                if b == 0 { !0 } else { a.wrapping_sub(quotient(a, b).wrapping_mul(b)) }
            }),
            (32, true, true) => {
                self.binary(|a: i32, b| if b == 0 { !0 } else { signed_quotient(a, b) })
            }
            (32, true, false) => self.binary(|a: i32, b: i32| {
                if b == 0 { !0 } else { a.wrapping_sub(signed_quotient(a, b).wrapping_mul(b)) }
            }),
            _ => self.scalar(&[kind], move |[a, b, ..]| {
                let (a, b) = (kind.value_of(a), kind.value_of(b));
                if is_quotient { a.checked_div(b) } else { a.checked_rem(b) }.unwrap_or(-1) as u64
            }),
        }
    }

    /// The part of a product that `.lo`, `.hi` or `.wide` asks for.
    fn product(&self, kind: Type) -> impl Fn(u64, u64) -> i128 + Copy + use<> {
        let is_short = self.instruction.opcode.ends_with("24");
        let factor = if is_short { Type { bits: 24, ..kind } } else { kind };
        let shift = match (self.has("hi"), is_short) {
            (false, _) => 0,
            (true, true) => 16,
            (true, false) => kind.bits,
        };
        move |a, b| factor.value_of(a).wrapping_mul(factor.value_of(b)) >> shift
    }

    fn rare_integer(&mut self, kind: Type) -> Lowered {
        let (product, saturates) = (self.product(kind), self.has("sat"));
        let least = if self.has("relu") { 0 } else { i128::MIN };
        let result = if self.has("wide") { Type { bits: 2 * kind.bits, ..kind } } else { kind };
        let work: fn(i128, i128, i128, i128) -> i128 = match self.instruction.opcode {
            "mul" if kind.bits == 32 && kind.is_signed() => {
                return self.binary(|a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as i32);
            }
            "mul" if kind.bits == 32 => {
                return self.binary(|a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32);
            }
            "dp4a" | "dp2a" => return self.dot_product(),
            "add" => |a, b, _, _| a + b,
            "sub" => |a, b, _, _| a - b,
            "min" => |a, b, _, _| a.min(b),
            "max" => |a, b, _, _| a.max(b),
            "abs" => |a, _, _, _| a.abs(),
            "sad" => |a, b, c, _| (a - b).abs() + c,
            "mul" | "mul24" => |_, _, _, product| product,
            "mad" | "mad24" => |_, _, c, product| product + c,
            _ => return self.unknown(),
        };
        let one = move |a: u64, b: u64, c: u64| {
            let value = work(kind.value_of(a), kind.value_of(b), result.value_of(c), product(a, b));
            (if saturates { result.saturate(value) } else { value }).max(least) as u64
        };
        self.scalar(&[kind, kind, result], move |[a, b, c, _]| match kind.is_pair {
            true => (one(a, b, c) & 0xffff) | one(a >> 16, b >> 16, c >> 16) << 16,
            false => one(a, b, c),
        })
    }

    fn dot_product(&mut self) -> Lowered {
        let count = if self.instruction.opcode == "dp4a" { 4 } else { 2 };
        let left = Type { bits: 32 / count, ..self.kind(0)? };
        let right = Type { bits: 8, ..self.kind(1)? };
        let skipped = if self.has("hi") { 16 } else { 0 };
        self.scalar(&[Type::B32], move |[a, b, c, _]| {
            let term =
                |at| left.value_of(a >> (at * left.bits)) * right.value_of(b >> (skipped + 8 * at));
            c.wrapping_add((0..count).map(term).sum::<i128>() as u64)
        })
    }

    fn with_carry(&mut self, kind: Type) -> Lowered {
        let (opcode, product) = (self.instruction.opcode, self.product(kind));
        let unsigned = move |bits: u64| Type::new(crate::ptx::Kind::Bits, kind.bits).value_of(bits);
        let (subtracts, multiplies) = (opcode.starts_with("sub"), opcode.starts_with("mad"));
        let (carry, takes_carry) = (self.carry(), opcode.ends_with('c'));
        let total = move |[carry, a, b, c]: [u64; 4]| {
            let carry = if takes_carry { carry.into() } else { 0 };
            match (subtracts, multiplies) {
                (true, _) => unsigned(a) - unsigned(b) - carry,
                (_, true) => unsigned(product(a, b) as u64) + unsigned(c) + carry,
                _ => unsigned(a) + unsigned(b) + carry,
            }
        };
        let from = [vec![carry], self.sources(&[kind])?].concat();
        let (to, next_carry) = (self.target(kind)?, self.scratch(carry.bank));
        self.scalar_into(next_carry, from.clone(), move |all| {
            (total(all) >> kind.bits != 0).into()
        });
        self.scalar_into(to, from, move |all| total(all) as u64);
        if self.has("cc") {
            self.copy(carry, next_carry);
        }
        Ok(())
    }
}

/// CPUs have no vector instruction that divides integers, but doubles divide these exactly.
#[inline(always)]
fn quotient(a: u32, b: u32) -> u32 {
    const UNITS_IN_LOW_BITS: f64 = (1u64 << 52) as f64;
    ((f64::from(a) / f64::from(b)).trunc() + UNITS_IN_LOW_BITS).to_bits() as u32
}

#[inline(always)]
fn signed_quotient(a: i32, b: i32) -> i32 {
    let size = quotient(a.unsigned_abs(), b.unsigned_abs()) as i32;
    if (a ^ b) < 0 { size.wrapping_neg() } else { size }
}
