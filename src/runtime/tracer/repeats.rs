//! A short way through the tracer for a launch that repeats an earlier one on a GPU. A launch takes
//! the driver a few microseconds, and describing it afresh would add an eighth to that.

use super::{Begun, Origin, Tracer};
use crate::api::{self, Address, Launch, Request};
use crate::compile::Parameter;
use crate::run::ErrorCode;
use crate::runtime::entry::Function;
use crate::runtime::kernels::Kernel;
use crate::runtime::stopwatch::Stopwatch;

/// A loop seldom has more launches than this.
const REMEMBERED: usize = 8;

/// The launches since the last call that could have changed what a pointer means.
#[derive(Default)]
pub struct Repeats(Vec<Known>);

struct Known {
    origin: Origin,
    launch: Launch,
    kernel: &'static Kernel,
    pointers: Vec<Address>,
    index: usize,
}

/// A repeated launch under way.
#[derive(Clone, Copy)]
pub struct Repeat {
    index: usize,
    start_ns: u64,
}

fn pointers(kernel: &Kernel, launch: &Launch) -> impl Iterator<Item = Address> {
    let parameters = kernel.parameters.iter().enumerate();
    let positions = parameters.filter(|(_, it)| matches!(it, Parameter::Pointer { .. }));
    positions.map(|(position, _)| api::read(launch.argument(position, 8).as_ptr() as Address))
}

impl Known {
    fn is(&self, origin: Origin, launch: &Launch) -> bool {
        let shape = |it: &Launch| (it.kernel, it.grid, it.block, it.shared_bytes, it.stream);
        self.origin == origin
            && shape(&self.launch) == shape(launch)
            && pointers(self.kernel, launch).eq(self.pointers.iter().copied())
    }
}

impl Tracer {
    /// After a call that has gone the long way.
    pub(super) fn remember(&mut self, begun: &Begun, code: ErrorCode) {
        let (origin, index) = (begun.origin, begun.index);
        let is_plain = self.is_live() && self.captures == 0 && begun.settled.is_none();
        match (begun.request, begun.kernel, origin) {
            _ if code != ErrorCode::SUCCESS => self.repeats.0.clear(),
            (Request::Launch(launch), Some(kernel), Origin::Chevrons(returns_to))
                if is_plain && self.callers.is_own(returns_to) =>
            {
                let known = &mut self.repeats.0;
                if known.len() < REMEMBERED && !known.iter().any(|it| it.is(origin, &launch)) {
                    let pointers = pointers(kernel, &launch).collect();
                    known.push(Known { origin, launch, kernel, pointers, index });
                }
            }
            (Request::Launch(_) | Request::ReadError { .. } | Request::Wait(_), ..) => {}
            _ => self.repeats.0.clear(),
        }
    }

    /// `None` where the launch must go the long way.
    #[inline]
    pub fn begin_repeat(&self, origin: Origin, launch: &Launch) -> Option<Repeat> {
        let index = self.repeats.0.iter().find(|known| known.is(origin, launch))?.index;
        if Stopwatch::is_due(self.trace.board().tallies[index].count.get()) {
            return None;
        }
        self.calls.enter(index);
        Some(Repeat { index, start_ns: self.now_ns() })
    }

    #[inline]
    pub fn end_repeat(&mut self, Repeat { index, start_ns }: Repeat) {
        let end_ns = self.now_ns();
        self.queue.launched(index, end_ns - start_ns, None);
        self.calls.leave(index, end_ns - start_ns);
        self.trace.visit(index, start_ns, end_ns);
    }

    /// A repeat that has failed is described after all.
    #[cold]
    pub fn end_failed_repeat(
        &mut self,
        function: &Function,
        request: Request,
        origin: Origin,
        code: ErrorCode,
    ) {
        let mut begun = self.begin(function, request, origin);
        self.end(function, &mut begun, code);
    }
}
