//! The kinds of finding, by which lessons and scripts know them.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    RefusedLaunch,
    SwappedLaunch,
    WrongArchitecture,
    UnreadError,
    FailedCall,
    KernelFault,
    HostPointerArgument,
    DeviceVariableOnHost,
    WrongCopyDirection,
    BadSymbolCopy,
    PartialCopy,
    MismatchedTypes,
    StaleUpload,
    ResultNotCopiedBack,
    ResultByValue,
    MemsetNonzeroValue,
    FailedAllocation,
    SizeOverflow,
    GridTooSmall,
    ShadowedIndex,
    NeverStored,
    UnwaitedWork,
    WrongResult,
    HostCrash,
    HostHang,
    PageableCopies,
    RoundTrips,
    PartialWarps,
    OldSpelling,
    OutOfBounds,
    UseAfterFree,
    UninitializedRead,
    Race,
    DivergentBarrier,
    HostReadsDeviceMemory,
    ReadTooEarly,
    UnreadPartialResult,
    NotFinite,
    SignedOverflow,
    DivisionByZero,
    BadWarpMask,
    KernelHang,
    WrongFormat,
    OverwrittenResult,
    UncoalescedAccess,
    BankConflicts,
    DivergentWarps,
    ContendedAtomics,
    TooFewThreads,
    LocalMemory,
    NoOverlap,
}

impl FindingKind {
    /// Whether it is advice that rests on a profile's counts.
    pub fn is_counted(self) -> bool {
        use FindingKind::*;
        matches!(
            self,
            UncoalescedAccess
                | BankConflicts
                | DivergentWarps
                | ContendedAtomics
                | TooFewThreads
                | LocalMemory
        )
    }

    pub fn is_about_speed(self) -> bool {
        self.is_counted()
            || matches!(
                self,
                Self::PageableCopies | Self::RoundTrips | Self::PartialWarps | Self::NoOverlap
            )
    }
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

/// Which of several cures a finding needs, for the kinds that have more than one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Cure {
    SmallerBlock,
    ReshapeGrid,
    /// The number of blocks must come from the size of the work, rounded up.
    MoreBlocks,
    /// Threads past the end of the data must do nothing.
    Guard,
    LargerTable,
    /// A computed index must be brought into range.
    WrapIndex,
    Atomic,
    /// Blocks can be put in order only by a second launch.
    SecondLaunch,
    /// A block's threads must wait for each other.
    Barrier,
    /// One statement reads what it writes, so it must be split around a barrier.
    ReadFirst,
    /// A warp's lanes must hand their values on themselves.
    Shuffle,
    /// One stream must wait for another.
    Event,
    /// The grid's x and y must change places.
    SwapAxes,
    /// Rows must be found by the pitch.
    Pitch,
    /// Threads past the edge must stay, and fill their part of shared memory.
    KeepThreads,
    /// The launch must give more bytes of shared memory.
    SharedBytes,
    /// What a struct points to must be copied too.
    DeepCopy,
    /// The block's registers must fit a multiprocessor.
    FewerRegisters,
    /// Neighbouring threads must take neighbouring elements.
    Reindex,
    /// Each field of a struct needs an array of its own.
    SplitStruct,
    /// The data must turn round in shared memory.
    Tile,
}
