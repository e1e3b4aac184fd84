//! Logic, shifts and bit fields.

use super::Lowered;
use super::function::Lowering;
use super::lanewise::with_integer;
use crate::ptx::{Kind, Type};

fn low_bits(count: u64) -> u64 {
    !u64::MAX.unbounded_shl(count.min(64) as u32)
}

impl Lowering<'_, '_, '_> {
    pub(super) fn bits(&mut self) -> Lowered {
        let kind = self.kind(0)?;
        match self.instruction.opcode {
            _ if kind == Type::PREDICATE => self.predicate_logic(),
            "and" => {
                with_integer!(kind, unsigned T => self.binary(|a: T, b: T| a & b), self.unknown())
            }
            "or" => {
                with_integer!(kind, unsigned T => self.binary(|a: T, b: T| a | b), self.unknown())
            }
            "xor" => {
                with_integer!(kind, unsigned T => self.binary(|a: T, b: T| a ^ b), self.unknown())
            }
            "not" => with_integer!(kind, unsigned T => self.unary(|a: T| !a), self.unknown()),
            "shl" => {
                with_integer!(kind, unsigned T => self.binary(T::unbounded_shl), self.unknown())
            }
            "shr" => with_integer!(kind, T => self.binary(T::unbounded_shr), self.unknown()),
            "popc" if kind.bits == 32 => self.unary(u32::count_ones),
            "popc" => self.unary(u64::count_ones),
            "clz" if kind.bits == 32 => self.unary(u32::leading_zeros),
            "clz" => self.unary(u64::leading_zeros),
            "shf" => {
                let (is_left, clamps) = (self.has("l"), self.has("clamp"));
                self.ternary(move |low: u32, high: u32, by: u32| {
                    let by = if clamps { by.min(32) } else { by & 31 };
                    let both = u64::from(high) << 32 | u64::from(low);
                    (both >> if is_left { 32 - by } else { by }) as u32
                })
            }
            _ => self.bit_field(kind),
        }
    }

    fn predicate_logic(&mut self) -> Lowered {
        let (from, to) = (self.sources(&[Type::PREDICATE])?, self.target(Type::PREDICATE)?);
        match (self.instruction.opcode, &from[..]) {
            ("and", &[a, b]) => self.logic(to, [a, b], |a, b| a & b),
            ("or", &[a, b]) => self.logic(to, [a, b], |a, b| a | b),
            ("xor", &[a, b]) => self.logic(to, [a, b], |a, b| a ^ b),
            ("not", &[a]) => self.logic(to, [a, a], |a, _| !a),
            _ => return self.unknown(),
        }
        Ok(())
    }

    fn bit_field(&mut self, kind: Type) -> Lowered {
        let (width, wraps) = (u64::from(kind.bits), self.has("wrap"));
        let count = move |bits: u64| if wraps { bits & 31 } else { bits.min(32) };
        match self.instruction.opcode {
            "cnot" => self.scalar(&[kind], move |[a, ..]| (kind.value_of(a) == 0).into()),
            "brev" => self.scalar(&[kind], move |[a, ..]| a.reverse_bits() >> (64 - width)),
            "lop3" => self.scalar(&[kind], |[a, b, c, table]| {
                let pick =
                    |row: u64, bit: u64, value: u64| if row & bit != 0 { value } else { !value };
                let rows = (0..8).filter(|row| table >> row & 1 != 0);
                rows.fold(0, |all, row| all | pick(row, 4, a) & pick(row, 2, b) & pick(row, 1, c))
            }),
            "bfind" => {
                let as_shift = self.has("shiftamt");
                self.scalar(&[kind], move |[a, ..]| {
                    let value = kind.value_of(a);
                    match value.max(!value).checked_ilog2().map(u64::from) {
                        Some(top) if as_shift => width - 1 - top,
                        top => top.unwrap_or(u64::MAX),
                    }
                })
            }
            "bfe" => self.scalar(&[kind, Type::B32], move |[a, start, length, _]| {
                let (start, length) = field(width, start, length);
                let kept = low_bits(length.min(width.saturating_sub(start)));
                let top = (start + length).saturating_sub(1).min(width - 1);
                let is_negative = kind.is_signed() && length > 0 && a >> top & 1 != 0;
                a.unbounded_shr(start as u32) & kept | if is_negative { !kept } else { 0 }
            }),
            "bfi" => self.scalar(&[kind, kind, Type::B32], move |[a, b, start, length]| {
                let (start, length) = field(width, start, length);
                let field = low_bits(length).unbounded_shl(start as u32);
                b & !field | a.unbounded_shl(start as u32) & field
            }),
            "bmsk" => self.scalar(&[kind], move |[start, length, ..]| {
                low_bits(count(length)) << count(start)
            }),
            "szext" => self.scalar(&[kind], move |[a, length, ..]| match count(length) as u32 {
                0 => 0,
                bits => Type { bits, ..kind }.value_of(a) as u64,
            }),
            "prmt" if self.instruction.modifiers.is_empty() => {
                self.ternary(|a: u32, b: u32, picks: u32| {
                    let byte = |place: u32| {
                        let pick = picks >> (4 * place);
                        let chosen = (if pick & 4 == 0 { a } else { b } >> (8 * (pick & 3))) as u8;
                        u32::from(if pick & 8 == 0 { chosen } else { (chosen as i8 >> 7) as u8 })
                    };
                    byte(0) | byte(1) << 8 | byte(2) << 16 | byte(3) << 24
                })
            }
            "fns" => self.scalar(&[kind], |[mask, base, skip, _]| {
                let skip = Type::new(Kind::Signed, 32).value_of(skip) as i64;
                let places = (0..32).map(|step| base as i64 + step * skip.signum());
                let mut set = places.filter(|at| (0..32).contains(at) && mask >> at & 1 != 0);
                set.nth(skip.unsigned_abs().saturating_sub(1) as usize).unwrap_or(-1) as u64
            }),
            _ => self.unknown(),
        }
    }
}

/// The 32-bit forms take only the low byte of a field's start and length.
fn field(width: u64, start: u64, length: u64) -> (u64, u64) {
    if width == 32 { (start & 0xff, length & 0xff) } else { (start, length) }
}
