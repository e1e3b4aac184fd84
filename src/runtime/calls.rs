//! Folds a program's calls as they are made, so that a million launches are one entry in the trace.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHasher};

use crate::run::{Argument, Call, ErrorCode, Op, Pointer, Site};
use crate::source::Program;
use crate::source::calls::{CallText, declared_on, runtime_calls};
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
    program: &'static Program,
    texts: Vec<CallText>,
    trace: &'static Trace,
    /// By a number that stands for the function or kernel, and by where the call returns to.
    by_caller: FxHashMap<(usize, usize), Place>,
    by_site: FxHashMap<(usize, Site), Place>,
    places: Vec<PlaceInfo>,
    entries: FxHashMap<(Place, u64, ErrorCode), usize>,
}

/// What is called, as the trace and as the source name it.
pub struct Callee<'c> {
    pub identity: usize,
    pub name: &'c Arc<str>,
    /// `None` for a launch with `<<<>>>`, which gives the program no code.
    pub function: Option<&'c str>,
}

impl Calls {
    pub fn new(program: &'static Program, trace: &'static Trace) -> Self {
        Self {
            texts: runtime_calls(program),
            program,
            trace,
            by_caller: FxHashMap::default(),
            by_site: FxHashMap::default(),
            places: Vec::new(),
            entries: FxHashMap::default(),
        }
    }

    /// `site` is asked only the first time that a call returns to `caller`.
    pub fn place(&mut self, callee: &Callee, caller: usize, site: impl FnOnce() -> Site) -> Place {
        if let Some(&place) = self.by_caller.get(&(callee.identity, caller)) {
            return place;
        }
        let key = (callee.identity, site());
        let place = self.by_site.get(&key).copied().unwrap_or_else(|| {
            self.places.push(self.describe(callee, key.1.clone()));
            Place(self.places.len() - 1)
        });
        self.by_site.insert(key, place);
        *self.by_caller.entry((callee.identity, caller)).or_insert(place)
    }

    fn describe(&self, callee: &Callee, site: Site) -> PlaceInfo {
        let here = |call: &&CallText| {
            call.site.header == site.header
                && (call.site.line..=call.last_line).contains(&site.line)
        };
        // NVIDIA's header makes the one of the other.
        let named = |call: &&CallText| {
            callee.function == Some(&call.function)
                || (callee.function, &*call.function) == (Some("cudaHostAlloc"), "cudaMallocHost")
        };
        let direct = self.texts.iter().filter(here).find(named);
        // A call that is not on its own line came out of a macro used there, or else out of a library.
        let in_macro = self.texts.iter().filter(named).find(|call| call.in_macro);
        let text = direct.or(in_macro.filter(|_| self.texts.iter().any(|call| here(&call))));
        let calls = self.texts.iter().filter(here).filter(|call| direct.is_none() || named(call));
        let mut targets: VecDeque<_> = calls.map(|call| call.target.clone()).collect();
        if text.is_none() {
            targets = self.program.line(&site).and_then(declared_on).into_iter().collect();
        }
        let is_renamed = |text: &&CallText| {
            callee.function == Some(callee.name) && *text.function != **callee.name
        };
        PlaceInfo {
            name: text
                .filter(is_renamed)
                .map_or(callee.name.clone(), |text| text.function.as_str().into()),
            uses_code: callee.function.is_some() && text.is_none_or(|call| !call.discarded),
            entries: Vec::new(),
            targets,
            site,
        }
    }

    pub fn site(&self, place: Place) -> &Site {
        &self.places[place.0].site
    }

    /// Calls that share a line are taken to come in the order in which they are written.
    pub fn next_target(&mut self, place: Place) -> String {
        let targets = &mut self.places[place.0].targets;
        let Some(target) = targets.pop_front() else { return "buffer".to_owned() };
        targets.push_back(target.clone());
        target
    }

    pub fn uses_code(&self, place: Place) -> bool {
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

/// What must match for two calls to fold: sizes and buffers, and whether it is the default stream,
/// but not offsets, values or which other stream it is.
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
            (whole(copy.to), whole(copy.from), copy.bytes, copy.direction, copy.stream == 0)
                .hash(state)
        }
        Op::Fill { to, value, bytes } => (whole(*to), value, bytes).hash(state),
        Op::Launch(launch) => {
            (launch.grid, launch.block, launch.shared_bytes, launch.stream == 0).hash(state);
            for argument in &launch.arguments {
                if let Argument::Pointer { to, .. } = argument {
                    whole(*to).hash(state);
                }
            }
        }
        Op::Wait | Op::ReadError | Op::Opaque | Op::Other => {}
    }
    state.finish()
}
