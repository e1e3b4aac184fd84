//! What went wrong, where, and on what evidence.

use serde::Serialize;

use super::Cause;
use crate::run::{Cure, FindingKind, Site, Source};

#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: FindingKind,
    pub severity: Severity,
    pub site: Site,
    /// The device that saw it, which for a second opinion is not the run's own.
    pub source: Source,
    pub cause: Cause,
    pub cure: Option<Cure>,
    /// The id of a lesson with the same cure. The engine fills it in; no rule knows it.
    pub lesson: Option<String>,
}

impl Finding {
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Error,
    Advice,
}

/// A finding before it has been weighed against the others.
pub struct Lead {
    pub finding: Finding,
    pub weight: Weight,
}

/// A right program can show the last two as well. So they count as errors only in a program that
/// has failed, and whose failure nothing certain explains.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weight {
    Certain,
    Advice,
    /// Otherwise it is advice.
    Likely,
    /// Otherwise it is left out.
    Faint,
}

impl Lead {
    pub fn certain(source: Source, kind: FindingKind, site: &Site, cause: Cause) -> Self {
        let (site, severity) = (site.clone(), Severity::Error);
        let finding = Finding { kind, severity, site, source, cause, cure: None, lesson: None };
        Self { finding, weight: Weight::Certain }
    }

    pub fn weighing(self, weight: Weight) -> Self {
        Self { weight, ..self }
    }

    pub fn certain_if(self, is_certain: bool, otherwise: Weight) -> Self {
        self.weighing(if is_certain { Weight::Certain } else { otherwise })
    }

    pub fn cured_by(mut self, cure: Option<Cure>) -> Self {
        self.finding.cure = cure;
        self
    }
}
