//! Turns a function of one lane's values into a step for a whole warp.

use super::Lowered;
use super::function::Lowering;
use crate::ptx::Type;
use crate::sim::exec::code::Action;
use crate::sim::exec::registers::{
    Bank, LANES, Mask, Register, Registers, Value, each_lane, lanes,
};
use crate::sim::exec::vectors::Vectors;

pub trait Lanewise: Copy + Send + Sync + 'static {}
impl<F: Copy + Send + Sync + 'static> Lanewise for F {}

impl Lowering<'_, '_, '_> {
    /// `work` is compiled for each set of vector instructions, and the CPU's best is used.
    pub fn vectorized(&mut self, work: impl Fn(&mut Registers, Mask) + Lanewise) {
        let vectors = Vectors::default();
        self.emit(Action::Compute(Box::new(move |registers, mask| {
            vectors.run(
                #[inline(always)]
                || work(registers, mask),
            )
        })));
    }

    pub fn copy(&mut self, to: Register, from: Register) {
        match (to.bank, from.bank) {
            (Bank::Predicate, Bank::Predicate) => self.logic(to, [from, from], |a, _| a),
            (Bank::Narrow, Bank::Narrow) => self.map(to.index, from.index, |a: u32| a),
            _ => self.vectorized(
                #[inline(always)]
                move |registers, mask| registers.set_row(to, registers.row(from), mask),
            ),
        }
    }

    pub fn logic(
        &mut self,
        to: Register,
        from: [Register; 2],
        work: impl Fn(Mask, Mask) -> Mask + Lanewise,
    ) {
        self.emit(Action::Compute(Box::new(move |registers, mask| {
            let [a, b] = from.map(|register| registers.predicates[register.index as usize]);
            registers.set_predicate(to.index, work(a, b), mask)
        })));
    }

    fn map<A: Value, R: Value>(&mut self, to: u32, a: u32, work: impl Fn(A) -> R + Lanewise) {
        self.vectorized(
            #[inline(always)]
            move |registers, mask| {
                let a = A::read(registers, a);
                R::write(registers, to, each_lane(|lane| work(a[lane])), mask)
            },
        )
    }

    /// The target, which must be in the type's own bank.
    pub fn exact_target<R: Value>(&mut self) -> Lowered<u32> {
        let target = self.target(R::TYPE)?;
        if target.bank == Bank::of(R::TYPE) { Ok(target.index) } else { self.unknown() }
    }

    pub fn unary<A: Value, R: Value>(&mut self, work: impl Fn(A) -> R + Lanewise) -> Lowered {
        let (a, to) = (self.source(1, A::TYPE)?.index, self.exact_target::<R>()?);
        self.map(to, a, work);
        Ok(())
    }

    pub fn binary<A: Value, B: Value, R: Value>(
        &mut self,
        work: impl Fn(A, B) -> R + Lanewise,
    ) -> Lowered {
        let (a, b) = (self.source(1, A::TYPE)?.index, self.source(2, B::TYPE)?.index);
        let to = self.exact_target::<R>()?;
        self.vectorized(
            #[inline(always)]
            move |registers, mask| {
                let (a, b) = (A::read(registers, a), B::read(registers, b));
                R::write(registers, to, each_lane(|lane| work(a[lane], b[lane])), mask)
            },
        );
        Ok(())
    }

    pub fn ternary<A: Value, C: Value, R: Value>(
        &mut self,
        work: impl Fn(A, A, C) -> R + Lanewise,
    ) -> Lowered {
        let (a, b) = (self.source(1, A::TYPE)?.index, self.source(2, A::TYPE)?.index);
        let (c, to) = (self.source(3, C::TYPE)?.index, self.exact_target::<R>()?);
        self.vectorized(
            #[inline(always)]
            move |registers, mask| {
                let (a, b, c) =
                    (A::read(registers, a), A::read(registers, b), C::read(registers, c));
                R::write(registers, to, each_lane(|lane| work(a[lane], b[lane], c[lane])), mask)
            },
        );
        Ok(())
    }

    /// For the rarer instructions: `work` gets the bits of up to four sources, a lane at a time.
    pub fn scalar_into(
        &mut self,
        to: Register,
        from: Vec<Register>,
        work: impl Fn([u64; 4]) -> u64 + Send + Sync + 'static,
    ) {
        self.emit(Action::Compute(Box::new(move |registers, mask| {
            let mut results = [0; LANES];
            for lane in lanes(mask) {
                let mut values = [0; 4];
                for (value, &register) in values.iter_mut().zip(&from) {
                    *value = registers.get(register, lane);
                }
                results[lane] = work(values);
            }
            registers.set_row(to, results, mask)
        })));
    }

    /// Operands 1 and on, each with its type. The last type serves for any further ones.
    pub fn sources(&mut self, kinds: &[Type]) -> Lowered<Vec<Register>> {
        let positions = 1..self.instruction.operands.len();
        positions.map(|at| self.source(at, kinds[at.min(kinds.len()) - 1])).collect()
    }

    pub fn scalar(
        &mut self,
        kinds: &[Type],
        work: impl Fn([u64; 4]) -> u64 + Send + Sync + 'static,
    ) -> Lowered {
        let (from, to) = (self.sources(kinds)?, self.target(kinds[0])?);
        self.scalar_into(to, from, work);
        Ok(())
    }
}

/// Runs the code with `$T` as the Rust type of an integer type, or else gives `$other`.
macro_rules! with_integer {
    ($kind:expr, $T:ident => $code:expr, $other:expr) => {
        with_integer!(@ $kind, $T, $code, $other, (16, false, u16), (16, true, i16),
            (32, false, u32), (32, true, i32), (64, false, u64), (64, true, i64))
    };
    // Where the sign makes no difference.
    ($kind:expr, unsigned $T:ident => $code:expr, $other:expr) => {
        with_integer!(@ $kind, $T, $code, $other, (16, _, u16), (32, _, u32), (64, _, u64))
    };
    (@ $kind:expr, $T:ident, $code:expr, $other:expr, $(($bits:pat, $signed:pat, $name:ty)),*) => {
        match ($kind.bits, $kind.is_signed()) {
            $(($bits, $signed) => {
                type $T = $name;
                $code
            })*
            _ => $other,
        }
    };
}
pub(super) use with_integer;
