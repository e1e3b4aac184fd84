//! All that a finding's words need. `report::words` has the words.

use std::sync::Arc;

use crate::run::{
    Act, Breach, Call, Check, CompilerMessage, Direction, Effect, Element, ErrorCode, Fact, Gap,
    NeverRead, Pointer, Site,
};
use crate::source::scopes::StuckLoop;

#[derive(Clone, Debug)]
pub enum Cause {
    /// An observation that needs no explaining.
    Seen(Fact),
    Warned(CompilerMessage),

    FailedCall {
        call: Box<Call>,
        why: Why,
    },
    WrappedSize {
        bytes: u64,
        meant: u64,
    },
    /// `name` is the kernel's parameter.
    BadArgument {
        name: Option<String>,
        position: usize,
        pointer: Pointer,
        surfaced: Option<Surfaced>,
    },
    AllocatedIntoStandIn {
        variable: String,
        surfaced: Option<Surfaced>,
    },
    StandInUsed {
        variable: String,
        effect: Effect,
    },
    /// The launches that could be at fault: the first, and the last if that is on another line.
    StickyError {
        reporter: Box<Call>,
        first: Option<(Arc<str>, Site)>,
        last: Option<Site>,
    },

    /// The driver let it pass.
    Contradiction(Contradiction),
    ShortCopy {
        buffer: String,
        moved: u64,
        bytes: u64,
        slip: Slip,
    },
    MismatchedTypes {
        to: Typed,
        from: Typed,
    },
    MemsetValue {
        buffer: String,
        value: u8,
        element: Element,
    },
    StaleUpload {
        array: Option<String>,
        launch: Site,
    },
    NotFetched {
        output: NeverRead,
        sign: Option<Sign>,
    },

    ShadowedIndex {
        name: String,
        outer: Site,
        threads: u64,
    },
    UnsetVariable {
        name: String,
        declared: Site,
    },
    /// `function` is `None` for a kernel's parameter.
    LostParameter {
        name: String,
        function: Option<String>,
    },
    DeadValue {
        name: String,
        buffer: String,
        is_copy: bool,
    },
    /// The threads that left would have written what is read on `read`.
    EarlyReturn {
        act: Act,
        read: Site,
    },
    ShortFill {
        act: Act,
        read: Site,
    },
    /// `owner` is the buffer whose pitch it is.
    ForeignPitch {
        act: Act,
        owner: String,
        pitch: u64,
    },
    IgnoredPitch {
        act: Act,
        pitch: u64,
        row_bytes: u64,
    },
    SwappedGrid(Gap),
    UntouchedTail {
        check: String,
        threads: u64,
        total: u64,
    },

    Crash(Crash),
    Hang {
        seconds: u64,
        waits_in: Option<Arc<str>>,
        reads_input: bool,
        stuck: Option<StuckLoop>,
    },
    TimerStopped {
        launches: u64,
    },
    EndedUnwaited {
        launches: u64,
        loses_output: bool,
    },
    WrongResult {
        check: Box<Check>,
        was_simulated: bool,
        /// Whether a kernel ran, or a library's call that may have launched one.
        launched: bool,
    },

    RoundTrips {
        buffer: String,
        bytes: u64,
        times: u64,
        goes_back: bool,
        cost: Option<Cost>,
    },
    PageableCopies {
        bytes: u64,
        copies: u64,
        cost: Option<Cost>,
    },
    NeedlessCopies {
        bytes: u64,
        used: u64,
        cost: Option<Cost>,
    },
    Waste {
        kernel: std::sync::Arc<str>,
        /// The counts are scaled up from a sample.
        is_estimate: bool,
        waste: Box<super::Waste>,
    },
    PartialWarps {
        threads: u64,
        idle_percent: u64,
    },
    /// Launches in the default stream stand between copies in other streams.
    NoOverlap {
        streams: u64,
        /// Of those copies together.
        bytes: u64,
    },
    OldSpelling {
        old: &'static str,
        new: &'static str,
    },
}

/// Why a call failed.
#[derive(Clone, Debug)]
pub enum Why {
    NoCodeForCard,
    Limit {
        breach: Breach,
        looks_swapped: bool,
    },
    Registers {
        most: u32,
    },
    LaunchBounds {
        most: u32,
    },
    SharedWithOwnArrays,
    NegativeSize {
        bytes: u64,
    },
    /// `user` is the first call that goes on with the null pointer.
    NoMemory {
        bytes: u64,
        is_on_device: bool,
        user: Option<Site>,
    },
    NoSymbol,
    StandIn(Pointer),
    Contradiction(Contradiction),
    /// A copy to or from a `cudaArray`, by its name.
    OpaqueArray(String),
    PastEnd {
        pointer: Pointer,
        end: u64,
    },
    Freed(Pointer),
    Null,
    NotAllocated,
    UnrecordedEvent {
        name: Option<String>,
    },
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub struct Contradiction {
    pub stated: Direction,
    pub is_from_device: bool,
    pub is_to_device: bool,
}

/// Where a kernel's fault came to light.
#[derive(Clone, Debug)]
pub struct Surfaced {
    pub code: ErrorCode,
    pub site: Site,
}

/// The mistake that gives exactly a copy's size.
#[derive(Clone, Copy, Debug)]
pub enum Slip {
    SizeOfPointer,
    SizeOfVector,
    /// So many bytes for each element, where they have `element`.
    ElementSize {
        each: u64,
        element: u64,
    },
    OneRow {
        length: u64,
    },
}

#[derive(Clone, Debug)]
pub struct Typed {
    pub name: String,
    pub kind: String,
}

/// What shows that the host wanted a result.
#[derive(Clone, Debug)]
pub enum Sign {
    Overwritten(Site),
    FetchedAnother { buffer: String, site: Site },
    ReadsOldValues { name: String, site: Site },
}

#[derive(Clone, Debug)]
pub enum Crash {
    DeviceMemory { pointer: Pointer, is_in_thrust: bool },
    DividedByZero,
    Aborted,
    NullPointer,
    BadAddress,
    Other,
}

/// Measured times.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    pub copying_ns: u64,
    pub computing_ns: u64,
}
