//! Writes observations into the trace, each of them once.

use std::mem::{Discriminant, discriminant};

use rustc_hash::FxHashSet;

use crate::run::{Act, Deed, Fact, Mishap, Observation, Site};
use crate::trace::{Entry, Trace};

/// Of each kind of fact, so that many of one kind hide none of another.
const MAX_OF_A_KIND: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Mishap(Discriminant<Mishap>),
    HarmlessRace,
    Deed(Discriminant<Deed>),
    Other(Discriminant<Fact>),
}

pub struct Reporter {
    trace: &'static Trace,
    /// Each with the array that it is about, where one line may have several.
    known: FxHashSet<(Kind, Site, String)>,
    /// Once work has been skipped, the data is not the program's, and nothing seen of it counts.
    pub is_muted: bool,
}

impl Reporter {
    pub fn new(trace: &'static Trace) -> Self {
        Self { trace, known: FxHashSet::default(), is_muted: false }
    }

    pub fn log(&self, entry: &Entry) {
        self.trace.log(entry);
    }

    pub fn report(&mut self, site: Site, fact: Fact) {
        let (kind, about) = match &fact {
            Fact::Act(Act { deed, .. }) => match deed {
                Deed::Mishap(mishap) => (Kind::Mishap(discriminant(mishap)), String::new()),
                Deed::Race(race) if race.kind.is_harmless() => (Kind::HarmlessRace, String::new()),
                Deed::LeftMember { array, .. } => (Kind::Deed(discriminant(deed)), array.clone()),
                _ => (Kind::Deed(discriminant(deed)), String::new()),
            },
            other => (Kind::Other(discriminant(other)), subject(other)),
        };
        let key = (kind, site.clone(), about);
        let has_room = || self.known.iter().filter(|it| it.0 == kind).count() < MAX_OF_A_KIND;
        if !self.is_muted && !self.known.contains(&key) && has_room() {
            self.known.insert(key);
            self.log(&Entry::Observation(Observation { site, fact }));
        }
    }
}

fn subject(fact: &Fact) -> String {
    match fact {
        Fact::NeverRead(output) => output.buffer.clone(),
        Fact::FetchedUnchanged(fetch) => fetch.buffer.clone(),
        Fact::ReadAsDeclared { variable, .. } => variable.clone(),
        Fact::UnusedArgument { position, .. } => position.to_string(),
        _ => String::new(),
    }
}
