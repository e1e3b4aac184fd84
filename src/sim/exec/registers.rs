//! A warp's registers. Each holds 32 lanes side by side, so that one vector instruction serves many.

use crate::ptx::{Kind, Type};

pub const LANES: usize = 32;

/// One bit for each lane of a warp.
pub type Mask = u32;

pub const ALL: Mask = !0;

#[inline(always)]
pub fn lanes(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| first_lane(mask));
        mask &= mask.wrapping_sub(1);
        lane
    })
}

#[inline(always)]
pub fn first_lane(mask: Mask) -> usize {
    mask.trailing_zeros() as usize % LANES
}

#[inline(always)]
pub fn last_lane(mask: Mask) -> usize {
    (!mask.leading_zeros()) as usize % LANES
}

#[inline(always)]
pub fn has_lane(mask: Mask, lane: usize) -> bool {
    mask & (1 << lane) != 0
}

/// Each lane's number, and its bit. If the compiler could see these, it would simplify the first and
/// the last lane by themselves, and the row would no longer fill whole vectors.
#[inline(always)]
pub fn lane_tables() -> &'static [Row<u32>; 2] {
    static TABLES: [Row<u32>; 2] = {
        let (mut tables, mut lane) = ([Row([0; LANES]); 2], 0);
        while lane < LANES {
            (tables[0].0[lane], tables[1].0[lane]) = (lane as u32, 1 << lane);
            lane += 1;
        }
        tables
    };
    std::hint::black_box(&TABLES)
}

#[inline(always)]
pub fn mask_where(holds: impl Fn(usize) -> bool) -> Mask {
    let bytes = each_lane(
        #[inline(always)]
        |lane| -i8::from(holds(lane)),
    );
    let [low, high]: [wide::i8x16; 2] = wide::bytemuck::cast(bytes);
    low.to_bitmask() | high.to_bitmask() << 16
}

/// `chosen` in the mask's lanes, and `other` in the rest.
#[inline(always)]
pub fn blend<T: Copy + Default>(mask: Mask, chosen: [T; LANES], other: [T; LANES]) -> [T; LANES] {
    let [_, Row(bits)] = lane_tables();
    each_lane(|lane| {
        std::hint::select_unpredictable(mask & bits[lane] != 0, chosen[lane], other[lane])
    })
}

/// `from_fn` as a plain loop, which is always inlined and so takes the caller's vector instructions.
#[inline(always)]
pub fn each_lane<T: Copy + Default>(value: impl Fn(usize) -> T) -> [T; LANES] {
    let mut row = [T::default(); LANES];
    for (lane, slot) in row.iter_mut().enumerate() {
        *slot = value(lane);
    }
    row
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(64))]
pub struct Row<T>(pub [T; LANES]);

impl<T: Copy + Default> Row<T> {
    #[inline(always)]
    pub fn set(&mut self, values: [T; LANES], mask: Mask) {
        if mask == ALL {
            self.0 = values;
        } else {
            self.0 = blend(mask, values, self.0);
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bank {
    /// Up to 32 bits. A reader ignores the bits above its own type's.
    Narrow,
    Wide,
    Predicate,
}

impl Bank {
    pub fn of(kind: Type) -> Self {
        match kind.kind {
            Kind::Predicate => Self::Predicate,
            _ if kind.bytes() > 4 => Self::Wide,
            _ => Self::Narrow,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    pub bank: Bank,
    pub index: u32,
}

#[derive(Clone, Default)]
pub struct Registers {
    pub narrow: Vec<Row<u32>>,
    pub wide: Vec<Row<u64>>,
    pub predicates: Vec<Mask>,
}

impl Registers {
    /// `counts` is indexed by [`Bank`].
    pub fn new(counts: [u32; 3]) -> Self {
        let [narrow, wide, predicates] = counts.map(|count| count as usize);
        Self {
            narrow: vec![Row::default(); narrow],
            wide: vec![Row::default(); wide],
            predicates: vec![0; predicates],
        }
    }

    #[inline(always)]
    pub fn get(&self, register: Register, lane: usize) -> u64 {
        let index = register.index as usize;
        match register.bank {
            Bank::Narrow => self.narrow[index].0[lane].into(),
            Bank::Wide => self.wide[index].0[lane],
            Bank::Predicate => has_lane(self.predicates[index], lane).into(),
        }
    }

    pub fn set(&mut self, register: Register, lane: usize, value: u64) {
        let index = register.index as usize;
        match register.bank {
            Bank::Narrow => self.narrow[index].0[lane] = value as u32,
            Bank::Wide => self.wide[index].0[lane] = value,
            Bank::Predicate => {
                self.set_predicate(register.index, if value == 0 { 0 } else { ALL }, 1 << lane)
            }
        }
    }

    #[inline(always)]
    pub fn row(&self, register: Register) -> [u64; LANES] {
        match register.bank {
            Bank::Narrow => {
                let row = u32::read(self, register.index);
                each_lane(|lane| row[lane].into())
            }
            Bank::Wide => u64::read(self, register.index),
            Bank::Predicate => {
                let row = bool::read(self, register.index);
                each_lane(|lane| row[lane].into())
            }
        }
    }

    #[inline(always)]
    pub fn set_row(&mut self, register: Register, values: [u64; LANES], mask: Mask) {
        let index = register.index;
        match register.bank {
            Bank::Narrow => u32::write(self, index, each_lane(|lane| values[lane] as u32), mask),
            Bank::Wide => u64::write(self, index, values, mask),
            Bank::Predicate => bool::write(self, index, each_lane(|lane| values[lane] != 0), mask),
        }
    }

    #[inline(always)]
    pub fn set_predicate(&mut self, index: u32, values: Mask, mask: Mask) {
        let slot = &mut self.predicates[index as usize];
        *slot = (*slot & !mask) | (values & mask);
    }
}

/// What an instruction can take a register to hold.
pub trait Value: Copy + Default + 'static {
    const TYPE: Type;
    fn read(registers: &Registers, index: u32) -> [Self; LANES];
    fn write(registers: &mut Registers, index: u32, values: [Self; LANES], mask: Mask);
}

macro_rules! value {
    ($name:ty, $kind:ident, $bank:ident, $from_bits:expr, $to_bits:expr) => {
        impl Value for $name {
            const TYPE: Type = Type::new(Kind::$kind, 8 * size_of::<$name>() as u32);

            #[inline(always)]
            fn read(registers: &Registers, index: u32) -> [Self; LANES] {
                let row = &registers.$bank[index as usize].0;
                each_lane(|lane| $from_bits(row[lane]))
            }

            #[inline(always)]
            fn write(registers: &mut Registers, index: u32, values: [Self; LANES], mask: Mask) {
                registers.$bank[index as usize].set(each_lane(|lane| $to_bits(values[lane])), mask);
            }
        }
    };
}

value!(u16, Unsigned, narrow, |bits| bits as u16, u32::from);
value!(i16, Signed, narrow, |bits| bits as i16, |value| value as u32);
value!(u32, Unsigned, narrow, u32::from, u32::from);
value!(i32, Signed, narrow, u32::cast_signed, i32::cast_unsigned);
value!(f32, Float, narrow, f32::from_bits, f32::to_bits);
value!(u64, Unsigned, wide, u64::from, u64::from);
value!(i64, Signed, wide, u64::cast_signed, i64::cast_unsigned);
value!(f64, Float, wide, f64::from_bits, f64::to_bits);

impl Value for bool {
    const TYPE: Type = Type::PREDICATE;

    #[inline(always)]
    fn read(registers: &Registers, index: u32) -> [Self; LANES] {
        let (mask, [_, Row(bits)]) = (registers.predicates[index as usize], lane_tables());
        each_lane(|lane| mask & bits[lane] != 0)
    }

    #[inline(always)]
    fn write(registers: &mut Registers, index: u32, values: [Self; LANES], mask: Mask) {
        registers.set_predicate(index, mask_where(|lane| values[lane]), mask);
    }
}
