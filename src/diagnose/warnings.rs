//! The compilers' warnings that are evidence by themselves.

use super::evidence::Evidence;
use super::finding::Lead;
use crate::run::{Concern, FindingKind};

fn all(evidence: &Evidence, concern: Concern, kind: FindingKind) -> Vec<Lead> {
    evidence.warned(concern).map(|(site, cause)| evidence.lead(kind, site, cause)).collect()
}

pub fn overflow(evidence: &Evidence) -> Vec<Lead> {
    all(evidence, Concern::IntOverflow, FindingKind::SizeOverflow)
}

pub fn wrong_format(evidence: &Evidence) -> Vec<Lead> {
    all(evidence, Concern::RealForWhole, FindingKind::WrongFormat)
}
