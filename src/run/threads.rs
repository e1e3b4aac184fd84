//! Which threads of one launch touched which elements of one array, as the simulator saw it.

use serde::{Deserialize, Serialize};

use super::{Dim3, Site};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ThreadMap {
    pub kernel: String,
    pub launch: Site,
    pub buffer: String,
    /// A `__shared__` array, shown for the first block.
    pub shared: bool,
    /// The array's length. Columns past it hold accesses out of bounds.
    pub elements: u64,
    pub threads: u64,
    pub block_threads: u32,
    /// The launch's grid and block.
    pub shape: Option<(Dim3, Dim3)>,
    /// The element of column 0; negative when a thread reached below the array.
    pub first_element: i64,
    pub elements_per_column: u64,
    pub threads_per_row: u64,
    pub columns: u32,
    /// `rows[row][column]`, as [`Touch`] bits.
    pub rows: Vec<Vec<Touch>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Touch(pub u8);

impl Touch {
    pub const READ: Self = Self(1);
    pub const WRITE: Self = Self(2);
    pub const RACE: Self = Self(4);
    pub const OUT_OF_BOUNDS: Self = Self(8);
    /// Written, and never read afterwards.
    pub const UNREAD: Self = Self(16);

    pub fn has(self, bit: Self) -> bool {
        self.0 & bit.0 != 0
    }
}
