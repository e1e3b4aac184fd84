//! Folds a program's calls as they are made, so that a million launches are one entry in the trace.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHasher};

use super::abi::{Caller, RawSite, text};
use crate::run::{Argument, Call, ErrorCode, Op, Pointer, Site};
use crate::source::Program;
use crate::source::calls::{CallText, runtime_calls};
use crate::trace::{Entry, MAX_CALLS, Trace};

/// A line that passes ever new sizes keeps this many apart. Later ones fold into the last.
const MAX_SHAPES: usize = 32;

/// A function called from one line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place(usize);

struct PlaceInfo {
    name: Arc<str>,
    site: Site,
    uses_code: bool,
    /// The first argument, as the source spells it, of each such call on the line, the next one first.
    targets: VecDeque<String>,
    /// The entries for each code.
    entries: Vec<(ErrorCode, usize)>,
}

pub struct Calls {
    program: Program,
    texts: Vec<CallText>,
    trace: &'static Trace,
    /// By the addresses of the function's and the file's names, and the line.
    known_places: FxHashMap<(usize, usize, i32), Place>,
    places: Vec<PlaceInfo>,
    entries: FxHashMap<(Place, u64, ErrorCode), usize>,
}

impl Calls {
    pub fn new(program: Program, trace: &'static Trace) -> Self {
        Self {
            texts: runtime_calls(&program),
            program,
            trace,
            known_places: FxHashMap::default(),
            places: Vec::new(),
            entries: FxHashMap::default(),
        }
    }

    pub fn resolve(&self, raw: RawSite) -> Site {
        let (file, line) = (text(raw.file), raw.line as u32);
        self.program.site(&file, line).unwrap_or(Site { header: Some(file.into()), line })
    }

    pub fn place(&mut self, caller: Caller) -> Place {
        self.place_named(caller.function as usize, caller.site, || text(caller.function).into())
    }

    /// `identity` stands for the name, which is worked out only once.
    pub fn place_named(
        &mut self,
        identity: usize,
        at: RawSite,
        name: impl FnOnce() -> Arc<str>,
    ) -> Place {
        let key = (identity, at.file as usize, at.line);
        if let Some(&place) = self.known_places.get(&key) {
            return place;
        }
        let (name, site) = (name(), self.resolve(at));
        let here = |call: &&CallText| {
            call.site.header == site.header
                && (call.site.line..=call.last_line).contains(&site.line)
        };
        let named = |call: &&CallText| *call.function == *name;
        let direct = self.texts.iter().filter(here).find(named);
        // A call that is not on its own line came out of a macro used there.
        let in_macro = self.texts.iter().filter(named).find(|call| call.in_macro);
        let targets = self.texts.iter().filter(here).filter(|call| direct.is_none() || named(call));
        self.places.push(PlaceInfo {
            uses_code: direct.or(in_macro).is_some_and(|call| !call.discarded),
            targets: targets.map(|call| call.target.clone()).collect(),
            entries: Vec::new(),
            name,
            site,
        });
        *self.known_places.entry(key).or_insert(Place(self.places.len() - 1))
    }

    pub fn site(&self, place: Place) -> &Site {
        &self.places[place.0].site
    }

    /// Calls that share a line are taken to come in the order in which they are written.
    pub fn next_target(&mut self, place: Place) -> String {
        let targets = &mut self.places[place.0].targets;
        let Some(target) = targets.pop_front() else { return String::new() };
        targets.push_back(target.clone());
        target
    }

    pub fn uses_code(&mut self, caller: Caller) -> bool {
        let place = self.place(caller);
        self.places[place.0].uses_code
    }

    /// The entry for this call, logged if it is new.
    pub fn index(&mut self, place: Place, op: &Op, code: ErrorCode, code_from_card: bool) -> usize {
        let key = (place, shape(op), code);
        if let Some(&index) = self.entries.get(&key) {
            return index;
        }
        let (index, info) = (self.entries.len(), &mut self.places[place.0]);
        let alike = || info.entries.iter().filter(|entry| entry.0 == code).map(|entry| entry.1);
        // Half the room is kept for lines and codes not seen before.
        let is_crowded = alike().count() == MAX_SHAPES || index >= MAX_CALLS / 2;
        if let Some(last) = alike().next_back().filter(|_| is_crowded) {
            return last;
        } else if index == MAX_CALLS {
            return index - 1;
        }
        info.entries.push((code, index));
        self.entries.insert(key, index);
        self.trace.log(&Entry::Call(Call {
            name: info.name.clone(),
            site: info.site.clone(),
            op: op.clone(),
            checked: info.uses_code,
            code,
            code_from_card,
            ..Call::default()
        }));
        index
    }

    pub fn enter(&self, index: usize) {
        self.trace.board().inside.set(index as u64 + 1);
        self.place_in_order(index);
    }

    pub fn leave(&self, index: usize, host_ns: u64) {
        let board = self.trace.board();
        self.place_in_order(index);
        let tally = &board.tallies[index];
        tally.last.set(board.calls_made.get());
        tally.count.add(1);
        tally.host_ns.add(host_ns);
        board.calls_made.add(1);
        board.inside.set(0);
    }

    fn place_in_order(&self, index: usize) {
        let board = self.trace.board();
        if board.tallies[index].count.get() == 0 {
            board.tallies[index].first.set(board.calls_made.get());
        }
    }
}

/// What must match for two calls to fold: sizes and buffers, but not offsets, streams or values.
fn shape(op: &Op) -> u64 {
    let whole = |pointer: Pointer| match pointer {
        Pointer::Buffer { id, .. } => Pointer::Buffer { id, offset: 0 },
        other => other,
    };
    let state = &mut FxHasher::default();
    match op {
        Op::Allocate { bytes, buffer, .. } => (bytes, buffer).hash(state),
        Op::Free { pointer } => whole(*pointer).hash(state),
        Op::Copy(copy) => {
            (whole(copy.to), whole(copy.from), copy.bytes, copy.direction).hash(state)
        }
        Op::Fill { to, value, bytes } => (whole(*to), value, bytes).hash(state),
        Op::Launch(launch) => {
            (launch.grid, launch.block, launch.shared_bytes).hash(state);
            for argument in &launch.arguments {
                if let Argument::Pointer { to, .. } = argument {
                    whole(*to).hash(state);
                }
            }
        }
        Op::Wait | Op::ReadError | Op::Other => {}
    }
    state.finish()
}
