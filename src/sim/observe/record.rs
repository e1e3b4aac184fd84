//! What is known of a buffer between launches.

use std::sync::Arc;

use super::byte_set::ByteSet;
use super::history::History;
use crate::compile::Layout;
use crate::run::{Cell, Home, Site};

#[derive(Default)]
pub struct Record {
    pub name: String,
    pub bytes: u64,
    pub is_freed: bool,
    pub is_host_visible: bool,
    pub is_variable: bool,
    pub history: History,
    /// What the latest kernel to be given it takes its elements to be.
    pub element: Option<Arc<Layout>>,
    /// The bytes that anything has written, and those that a kernel has.
    pub defined: ByteSet,
    pub stored: ByteSet,
    /// The latest copy or memset into it.
    pub filled_by: Option<Site>,
    /// Stands for the launches that have used it, while they are all alike.
    pub users: Users,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Users {
    #[default]
    None,
    One(u64),
    Several,
}

impl Record {
    pub fn element_bytes(&self, access_bytes: u32) -> u64 {
        let known = self.element.as_ref().map(|element| element.bytes);
        known.filter(|&bytes| bytes > 0).unwrap_or(access_bytes.into())
    }

    pub fn cell(&self, offset: i64, access_bytes: u32) -> Cell {
        Cell {
            array: self.name.clone(),
            home: if self.is_freed { Home::FreedBuffer } else { Home::Buffer },
            array_bytes: self.bytes,
            element_bytes: self.element_bytes(access_bytes),
            inner_lengths: Vec::new(),
            offset,
        }
    }

    /// Where the copies into it stopped, if they filled a first part and nothing else has written it.
    pub fn short_fill(&self) -> Option<(Site, u64)> {
        let end = self.defined.count();
        let is_short = (1..self.bytes).contains(&end)
            && self.stored.count() == 0
            && self.defined.has_all(0..end);
        self.filled_by.clone().filter(|_| is_short).map(|site| (site, end))
    }
}
