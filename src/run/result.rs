//! What a program states through `workbench.h`: checked arrays and reported figures.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Site;

/// An array held against its CPU reference.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Check {
    pub name: String,
    pub site: Site,
    pub total: u64,
    /// Includes the `nan` and `untouched` elements.
    pub wrong: u64,
    pub nan: u64,
    /// Wrong, and still holding the value from before the GPU's work.
    pub untouched: u64,
    pub first_wrong: Vec<Sample>,
    pub last_wrong: Option<u64>,
    /// Evenly spaced elements, from the first, for got-against-want pictures.
    pub samples: Vec<Sample>,
    /// Up to 256 equal stretches of the array; read it with [`Check::cells`].
    pub map: String,
    pub tolerance: Number,
    /// A hash of the reference, to tell whether two programs answered the same question.
    pub want_digest: String,
    /// The reference's own bytes were copied to the device. Known only when kernels are skipped.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub want_was_uploaded: bool,
}

impl Check {
    /// The commonest fault in each stretch, or `Right` where it has none.
    pub fn cells(&self) -> impl Iterator<Item = Verdict> {
        self.map.chars().map(|letter| {
            let named = Verdict::ALL.into_iter().find(|verdict| verdict.letter() == letter);
            named.unwrap_or(Verdict::Wrong)
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Right,
    Wrong,
    Nan,
    Untouched,
}

impl Verdict {
    pub const ALL: [Self; 4] = [Self::Right, Self::Wrong, Self::Nan, Self::Untouched];

    /// `before` gives the value ahead of the GPU's work, if that is known.
    #[inline]
    pub fn of(got: f64, want: f64, tolerance: f64, before: impl FnOnce() -> Option<f64>) -> Self {
        match got {
            _ if (got - want).abs() <= tolerance * want.abs().max(1.0) => Self::Right,
            _ if got.is_nan() => Self::Nan,
            _ if before() == Some(got) => Self::Untouched,
            _ => Self::Wrong,
        }
    }

    pub fn letter(self) -> char {
        ['.', 'x', 'n', 'u'][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub index: u64,
    pub got: Number,
    pub want: Number,
}

/// A figure, or a curve when the program reported the name more than once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub name: String,
    pub unit: String,
    pub values: Vec<Number>,
}

/// A float that survives JSON: NaN and the infinities travel as strings.
#[derive(Clone, Copy, Debug, Default)]
pub struct Number(pub f64);

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 || (self.0.is_nan() && other.0.is_nan())
    }
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.is_finite() {
            serializer.serialize_f64(self.0)
        } else {
            serializer.collect_str(&self.0)
        }
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Stored {
            Finite(f64),
            Named(String),
        }
        match Stored::deserialize(deserializer)? {
            Stored::Finite(value) => Ok(Self(value)),
            Stored::Named(name) => name.parse().map(Self).map_err(serde::de::Error::custom),
        }
    }
}
