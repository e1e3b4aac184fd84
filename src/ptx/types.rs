//! The types of PTX's registers and instructions.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bits,
    Unsigned,
    Signed,
    Float,
    /// The 16-bit format with a `float`'s range.
    BrainFloat,
    Predicate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub kind: Kind,
    /// Of one value.
    pub bits: u32,
    /// Two values in one register, as in `f16x2`.
    pub is_pair: bool,
}

impl Type {
    pub const PREDICATE: Self = Self::new(Kind::Predicate, 1);
    pub const B32: Self = Self::new(Kind::Bits, 32);
    pub const B64: Self = Self::new(Kind::Bits, 64);
    pub const F32: Self = Self::new(Kind::Float, 32);
    pub const F64: Self = Self::new(Kind::Float, 64);

    pub const fn new(kind: Kind, bits: u32) -> Self {
        Self { kind, bits, is_pair: false }
    }

    pub fn named(word: &str) -> Option<Self> {
        if word == "pred" {
            return Some(Self::PREDICATE);
        }
        let single = word.strip_suffix("x2").unwrap_or(word);
        let (letters, digits) = single.split_at(single.find(|c: char| c.is_ascii_digit())?);
        let kind = match letters {
            "b" => Kind::Bits,
            "u" => Kind::Unsigned,
            "s" => Kind::Signed,
            "f" => Kind::Float,
            "bf" => Kind::BrainFloat,
            _ => return None,
        };
        let bits = digits.parse().ok().filter(|bits| matches!(bits, 8 | 16 | 32 | 64 | 128))?;
        Some(Self { kind, bits, is_pair: single != word })
    }

    pub fn bytes(self) -> u32 {
        self.bits.div_ceil(8) << u32::from(self.is_pair)
    }

    pub fn is_real(self) -> bool {
        matches!(self.kind, Kind::Float | Kind::BrainFloat)
    }

    pub fn is_signed(self) -> bool {
        self.kind == Kind::Signed
    }

    /// The number that the low bits hold, for an integer type.
    pub fn value_of(self, bits: u64) -> i128 {
        let spare = 64 - self.bits.min(64);
        match self.kind {
            Kind::Signed => ((bits << spare) as i64 >> spare).into(),
            _ => (bits << spare >> spare).into(),
        }
    }

    /// The nearest number that an integer type can hold.
    pub fn saturate(self, value: i128) -> i128 {
        let bits = self.bits.min(64);
        match self.kind {
            Kind::Signed => value.clamp(-(1 << (bits - 1)), (1 << (bits - 1)) - 1),
            _ => value.clamp(0, (1 << bits) - 1),
        }
    }
}
