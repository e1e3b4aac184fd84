//! A buffer that a helper allocates has the name that the helper's caller gives it.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::callers::Callers;
use super::calls::Place;
use crate::run::Site;
use crate::source::Program;
use crate::source::scopes::Scopes;

pub struct Names {
    program: &'static Program,
    scopes: OnceCell<Scopes>,
    /// Those that no other line of the program calls, so that the stack need not be walked again.
    in_main: FxHashSet<Place>,
    known: FxHashMap<(String, Vec<(Site, usize)>), String>,
    /// The calls from one line to another, which are taken to come in the order in which they are written.
    returns: FxHashMap<[Site; 2], Vec<usize>>,
}

impl Names {
    pub fn new(program: &'static Program) -> Self {
        let (in_main, known, returns) = Default::default();
        Self { program, scopes: OnceCell::new(), in_main, known, returns }
    }

    /// `own` is the name on the line that allocates.
    pub fn outermost(&mut self, place: Place, own: String, callers: &mut Callers) -> String {
        let sites = if self.in_main.contains(&place) { Vec::new() } else { callers.own_sites() };
        if sites.len() < 2 {
            self.in_main.insert(place);
            return own;
        }
        let follow = |(own, sites): &(String, Vec<(Site, usize)>)| {
            let (scopes, mut name) =
                (self.scopes.get_or_init(|| Scopes::of(self.program)), own.clone());
            for [(inner, _), (outer, returns_to)] in sites.array_windows() {
                let calls = self.returns.entry([inner.clone(), outer.clone()]).or_default();
                calls.extend((!calls.contains(returns_to)).then_some(*returns_to));
                let earlier = calls.iter().take_while(|it| *it != returns_to).count();
                match scopes.callers_name(&name, inner, outer, earlier) {
                    Some(callers) => name = callers,
                    None => break,
                }
            }
            name
        };
        self.known.entry((own, sites)).or_insert_with_key(follow).clone()
    }
}
