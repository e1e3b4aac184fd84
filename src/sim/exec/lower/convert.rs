//! Moves, and conversions of numbers and of addresses.

use super::Lowered;
use super::function::Lowering;
use super::real::{flushed, saturated, tidy};
use crate::ptx::{Kind, Operand, Space, Type};
use crate::sim::exec::code::Action;
use crate::sim::exec::memory::{ARGUMENT_WINDOW, LOCAL_WINDOW, SHARED_WINDOW, WINDOW_BITS};
use crate::sim::exec::registers::Bank;
use crate::sim::exec::rounding::{Format, Rounding, to_odd};

const S32: Type = Type::new(Kind::Signed, 32);
const BF16: Type = Type::new(Kind::BrainFloat, 16);
const U32: Type = Type::new(Kind::Unsigned, 32);

impl Lowering<'_, '_, '_> {
    pub(super) fn conversion(&mut self) -> Lowered {
        let window = match self.instruction.space() {
            Some(Space::Shared) => SHARED_WINDOW,
            Some(Space::Local) => LOCAL_WINDOW,
            Some(Space::Parameter) => ARGUMENT_WINDOW,
            _ => 0,
        };
        match self.instruction.opcode {
            "mov" => self.move_value(self.kind(0)?),
            "cvt" => self.convert(self.kind(0)?, self.kind(1)?),
            "isspacep" if window == 0 => self.unary(|address: u64| {
                !(SHARED_WINDOW..=ARGUMENT_WINDOW).contains(&(address & WINDOW_BITS))
            }),
            "isspacep" => self.unary(move |address: u64| address & WINDOW_BITS == window),
            _ if window == 0 => self.move_value(Type::B64),
            _ if self.has("to") => self.unary(|address: u64| address & !WINDOW_BITS),
            _ => self.unary(move |address: u64| address | window),
        }
    }

    fn move_value(&mut self, kind: Type) -> Lowered {
        let (target, source) = (self.operand(0)?, self.operand(1)?);
        match (target, source) {
            (
                _,
                Operand::Special("%clock" | "%clock64" | "%globaltimer" | "%globaltimer_lo", _),
            ) => {
                let to = self.target(kind)?;
                self.emit(Action::Clock(to));
            }
            (Operand::List(parts), _) => {
                let (whole, bits) = (self.source(1, kind)?, kind.bits / parts.len() as u32);
                for (place, part) in (0..).zip(parts) {
                    let to = self.place(part, Type::B32)?;
                    self.vectorized(
                        #[inline(always)]
                        move |registers, mask| {
                            let row = registers.row(whole).map(|value| value >> (bits * place));
                            registers.set_row(to, row, mask)
                        },
                    );
                }
            }
            (_, Operand::List(parts)) => {
                let part = Type::new(Kind::Bits, kind.bits / parts.len() as u32);
                let mut from = [None; 4];
                for (register, one) in from.iter_mut().zip(parts) {
                    *register = Some(self.value(one, part)?);
                }
                let to = self.target(kind)?;
                self.vectorized(
                    #[inline(always)]
                    move |registers, mask| {
                        let mut whole = [0; 32];
                        for (place, &register) in (0..).zip(from.iter().flatten()) {
                            for (all, value) in whole.iter_mut().zip(registers.row(register)) {
                                *all |= (value & ((1 << part.bits) - 1)) << (part.bits * place);
                            }
                        }
                        registers.set_row(to, whole, mask)
                    },
                );
            }
            _ => match self.preset_of(source, kind)? {
                Some(preset) if kind.bits <= 64 => return self.assign(target, preset),
                _ => {
                    let (from, to) = (self.source(1, kind)?, self.target(kind)?);
                    self.copy(to, from);
                }
            },
        }
        Ok(())
    }

    fn convert(&mut self, to: Type, from: Type) -> Lowered {
        let is_own_bank = self.target(to)?.bank == Bank::of(to);
        let is_whole = |kind: Type| !kind.is_real();
        match (to, from, &self.instruction.modifiers[..]) {
            _ if self.instruction.types.len() > 2 || self.has("pack") => self.unknown(),
            (_, _, [.., "tf32" | "e4m3x2" | "e5m2x2"]) | (_, _, [_, "satfinite", ..]) => {
                self.unknown()
            }
            _ if !is_own_bank => self.convert_any(to, from),
            (_, _, []) if is_whole(to) && is_whole(from) => self.resize(to, from),
            (Type::F32, S32, ["rn"]) => self.unary(|a: i32| a as f32),
            (Type::F32, U32, ["rn"]) => self.unary(|a: u32| a as f32),
            (Type::F64, S32, _) => self.unary(|a: i32| f64::from(a)),
            (Type::F64, U32, _) => self.unary(|a: u32| f64::from(a)),
            (S32, Type::F32, ["rzi"]) => self.unary(|a: f32| a as i32),
            (S32, Type::F32, ["rni"]) => self.unary(|a: f32| a.round_ties_even() as i32),
            (U32, Type::F32, ["rzi"]) => self.unary(|a: f32| a as u32),
            (Type::F64, Type::F32, []) => self.unary(|a: f32| f64::from(a)),
            (Type::F64, Type::F32, ["ftz"]) => self.unary(|a: f32| f64::from(tidy(flushed(a)))),
            (Type::F32, BF16, []) => self.unary(|a: u32| a << 16),
            (Type::F32, Type::F64, ["rn"]) => self.unary(|a: f64| a as f32),
            (Type::F32, Type::F32, ["sat"]) => self.unary(|a: f32| saturated(a.into()) as f32),
            (Type::F32, Type::F32, ["rni" | "rzi" | "rmi" | "rpi"]) => {
                let rounding = Rounding::of(self.instruction);
                self.unary(move |a: f32| tidy(rounding.to_whole(a.into()) as f32))
            }
            _ => self.convert_any(to, from),
        }
    }

    /// Between integers: the narrower type's bits, extended as its own sign says.
    fn resize(&mut self, to: Type, from: Type) -> Lowered {
        let kept = if from.bits < to.bits { from } else { to };
        let is_negative_in_wider = from.bits < to.bits && to.bits < 32 && !to.is_signed();
        match (Bank::of(to), Bank::of(from), kept.is_signed()) {
            _ if is_negative_in_wider && from.is_signed() => self.convert_any(to, from),
            (Bank::Wide, Bank::Narrow, true) => {
                self.unary(move |a: i32| i64::from(a << (32 - kept.bits) >> (32 - kept.bits)))
            }
            (Bank::Wide, Bank::Narrow, false) => {
                self.unary(move |a: u32| u64::from(a & (!0 >> (32 - kept.bits))))
            }
            (Bank::Wide, ..) => self.unary(|a: u64| a),
            // Reading a wide register as a narrow one drops its high half.
            (_, _, true) => self.unary(move |a: i32| a << (32 - kept.bits) >> (32 - kept.bits)),
            (_, _, false) => self.unary(move |a: u32| a & (!0 >> (32 - kept.bits))),
        }
    }

    fn convert_any(&mut self, to: Type, from: Type) -> Lowered {
        let rounding = Rounding::of(self.instruction);
        let (decode, encode) = (self.decoder(from), self.encoder(to, rounding));
        let makes_whole = self.instruction.modifiers.iter().any(|word| word.ends_with('i'));
        let saturates = self.has("sat");
        let one = move |bits: u64| match (from.is_real(), to.is_real()) {
            (false, false) if saturates => to.saturate(from.value_of(bits)) as u64,
            (false, false) => to.value_of(from.value_of(bits) as u64) as u64,
            (false, true) => encode(real_from(from.value_of(bits), to, rounding)),
            (true, false) => whole_from(rounding.to_whole(decode(bits)), to, from),
            (true, true) if from == Type::F64 && decode(bits).is_nan() && !saturates => {
                Format::of(to).nan_like(bits)
            }
            (true, true) if makes_whole => encode(rounding.to_whole(decode(bits))),
            (true, true) => encode(decode(bits)),
        };
        self.scalar(
            &[from],
            move |[a, b, ..]| if to.is_pair { one(a) << 16 | one(b) } else { one(a) },
        )
    }
}

/// A double that `to` can be rounded from.
fn real_from(whole: i128, to: Type, rounding: Rounding) -> f64 {
    let nearest = whole as f64;
    let error = (whole - nearest as i128) as f64;
    match rounding {
        _ if to != Type::F64 => to_odd(nearest, error),
        Rounding::Up if error > 0.0 => nearest.next_up(),
        Rounding::Down if error < 0.0 => nearest.next_down(),
        Rounding::TowardZero if error * nearest < 0.0 => f64::from_bits(nearest.to_bits() - 1),
        _ => nearest,
    }
}

/// NaN becomes 0, but where either type has 64 bits it becomes the top bit alone.
fn whole_from(value: f64, to: Type, from: Type) -> u64 {
    match value.is_nan() && (to.bits == 64 || from.bits == 64) {
        true => to.value_of(1 << (to.bits - 1)) as u64,
        false => to.saturate(value as i128) as u64,
    }
}
