//! What went wrong, where, and on what evidence.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Site;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub severity: Severity,
    #[serde(flatten)]
    pub site: Site,
    /// A sentence or two, with this run's numbers.
    pub message: String,
    /// The id of the lesson that teaches this kind. The engine fills it in; no rule knows it.
    pub lesson: Option<String>,
}

impl Finding {
    pub fn error(kind: FindingKind, site: Site, message: String) -> Self {
        Self { kind, severity: Severity::Error, site, message, lesson: None }
    }

    pub fn advice(kind: FindingKind, site: Site, message: String) -> Self {
        Self { severity: Severity::Advice, ..Self::error(kind, site, message) }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Error,
    Advice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    // From the trace and the source, on any device.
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

    // Seen by the simulator. It reports `GridTooSmall`, `KernelFault` and `PartialCopy` as well.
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
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}
