//! What becomes of a buffer's contents: who writes them, and whether anything ever takes them.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use crate::run::{Fact, FetchedUnchanged, Launched, NeverRead, Observation, Site};

/// One run of a launch, which all that it wrote has in common.
pub struct Author {
    pub launch: Arc<Launched>,
    /// Anything of its work has been read, printed or left where the host sees it.
    was_of_use: AtomicBool,
    /// The first buffer to be fetched of those that it can only read: its name and size, and the copy.
    fetched_input: OnceLock<(String, u64, Site)>,
}

impl Author {
    pub fn new(launch: Arc<Launched>) -> Arc<Self> {
        Arc::new(Self {
            launch,
            was_of_use: AtomicBool::new(false),
            fetched_input: OnceLock::new(),
        })
    }

    pub fn was_of_use(&self) -> bool {
        self.was_of_use.load(Ordering::Relaxed)
    }

    pub fn note_use(&self) {
        self.was_of_use.store(true, Ordering::Relaxed);
    }
}

/// What a launch wrote, and nothing has read yet.
struct Output {
    author: Arc<Author>,
    span: Range<u64>,
    overwritten_by: Option<Site>,
}

#[derive(Default)]
pub struct History {
    /// The latest launch that was handed the buffer, and whether that one could write it.
    given_to: Option<(Arc<Author>, bool)>,
    could_be_written: bool,
    output: Option<Output>,
    /// An unread output, and the later and smaller one that took its place.
    superseded: Option<(Output, Arc<Launched>, Range<u64>)>,
    /// The first download since a launch was handed it, and whether nothing had written it by then.
    fetch: Option<(Site, Arc<Launched>, bool)>,
    /// The latest launch that read it, and whether a copy had reached it by then.
    reader: Option<(Arc<Launched>, bool)>,
    pub was_uploaded: bool,
    pub was_fetched: bool,
}

/// What the conclusions need to know of the buffer.
pub struct About<'a> {
    pub name: &'a str,
    pub element_bytes: u64,
    pub is_variable: bool,
    pub was_stored: bool,
    pub filled_by: Option<&'a Site>,
}

/// The history of a buffer that is gone. Another of its author's outputs may still be read.
pub struct Closed {
    pub observations: Vec<Observation>,
    unread: Option<(String, Output)>,
}

impl History {
    pub fn given(&mut self, author: &Arc<Author>, could_write: bool) {
        let already =
            self.given_to.as_ref().is_some_and(|(it, could)| *could && Arc::ptr_eq(it, author));
        self.given_to = Some((author.clone(), could_write || already));
        self.could_be_written |= could_write;
    }

    pub fn read_by(&mut self, launch: &Arc<Launched>, was_filled: bool) {
        self.reader = Some((launch.clone(), was_filled));
        self.take(&(0..u64::MAX));
    }

    pub fn written_by(&mut self, author: &Arc<Author>, span: Range<u64>) {
        let output = Output { author: author.clone(), span: span.clone(), overwritten_by: None };
        let is_smaller = |old: &Output| {
            span.start == old.span.start && span.end < old.span.end && old.overwritten_by.is_none()
        };
        let is_same_kernel = |old: &Output| old.author.launch.kernel == author.launch.kernel;
        let old = self.output.replace(output).filter(is_smaller).filter(is_same_kernel);
        self.superseded = old.map(|old| (old, author.launch.clone(), span));
    }

    pub fn fetched(&mut self, site: &Site, span: &Range<u64>, name: &str, held_nothing: bool) {
        self.was_fetched = true;
        if let Some((author, could_write)) = &self.given_to {
            self.fetch.get_or_insert_with(|| (site.clone(), author.launch.clone(), held_nothing));
            if *could_write {
                author.note_use();
            } else {
                author
                    .fetched_input
                    .get_or_init(|| (name.to_owned(), span.end - span.start, site.clone()));
            }
        }
        self.take(span);
    }

    pub fn filled(&mut self, site: &Site, is_upload: bool) {
        self.was_uploaded |= is_upload;
        self.superseded = None;
        match &mut self.output {
            Some(output) if is_upload => output.overwritten_by = Some(site.clone()),
            _ => {}
        }
    }

    fn take(&mut self, span: &Range<u64>) {
        self.output.take().inspect(|output| output.author.note_use());
        let reaches_rest = |(_, _, later): &mut (_, _, Range<u64>)| span.end > later.end;
        self.superseded.take_if(reaches_rest).inspect(|(old, ..)| old.author.note_use());
    }

    pub fn close(self, about: &About) -> Closed {
        let buffer = about.name.to_owned();
        let unchanged = self.fetch.filter(|_| !about.was_stored && !about.is_variable);
        let unchanged = unchanged.map(|(site, launch, held_nothing)| {
            let (buffer, could_be_written) = (buffer.clone(), self.could_be_written);
            let fetch = FetchedUnchanged { buffer, launch, held_nothing, could_be_written };
            Observation { site, fact: Fact::FetchedUnchanged(fetch) }
        });
        let unset = self.reader.filter(|(_, was_filled)| about.is_variable && !was_filled);
        let unset = unset.map(|(launch, _)| Observation {
            site: launch.site.clone(),
            fact: Fact::ReadAsDeclared {
                variable: buffer.clone(),
                set_later: about.filled_by.cloned(),
            },
        });
        let elements = |span: &Range<u64>| (span.end - span.start) / about.element_bytes;
        let superseded = self.superseded.filter(|(old, ..)| !old.author.was_of_use());
        let superseded = superseded.map(|(old, later, span)| Observation {
            site: later.site.clone(),
            fact: Fact::Superseded {
                buffer: buffer.clone(),
                earlier: old.author.launch.clone(),
                earlier_elements: elements(&old.span),
                elements: elements(&span),
            },
        });
        Closed {
            observations: [unchanged, unset, superseded].into_iter().flatten().collect(),
            unread: self.output.map(|output| (buffer, output)),
        }
    }
}

impl Closed {
    pub fn is_telling(&self) -> bool {
        self.unread.is_some() || !self.observations.is_empty()
    }

    /// Once the program has ended. `last` is its last launch.
    pub fn conclude(self, last: Option<&Arc<Author>>) -> impl Iterator<Item = Observation> {
        let unread = self.unread.map(|(buffer, Output { author, overwritten_by, span })| {
            let in_its_place =
                author.fetched_input.get().filter(|(_, bytes, _)| *bytes >= span.end - span.start);
            let unread = NeverRead {
                launch: author.launch.clone(),
                is_last_launch: last.is_some_and(|last| Arc::ptr_eq(last, &author)),
                had_other_use: author.was_of_use(),
                fetched_instead: in_its_place.map(|(name, _, site)| (name.clone(), site.clone())),
                buffer,
                overwritten_by,
            };
            Observation { site: author.launch.site.clone(), fact: Fact::NeverRead(unread) }
        });
        self.observations.into_iter().chain(unread)
    }
}
