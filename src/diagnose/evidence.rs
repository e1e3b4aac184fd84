//! A run and its source, with the questions that several rules ask of them.

use std::cell::OnceCell;

use super::Cause;
use super::finding::Lead;
use crate::run::{
    Act, Argument, Buffer, BufferId, Call, Concern, Element, Ending, Fact, FindingKind, Launch,
    Observation, Op, Pointer, Run, Site, Source, Transfer,
};
use crate::source::Program;
use crate::source::scopes::{self, Scopes, Variable};

/// The positions of a copy's arguments.
pub const DESTINATION: usize = 0;
pub const SOURCE: usize = 1;
pub const SIZE: usize = 2;

pub struct Evidence<'e> {
    pub run: &'e Run,
    pub program: &'e Program,
    /// Read only when there is something to explain.
    scopes: OnceCell<Scopes>,
}

/// An observation, with the device that made it.
#[derive(Clone, Copy)]
pub struct Seen<'e> {
    pub source: Source,
    pub site: &'e Site,
    pub fact: &'e Fact,
}

impl Seen<'_> {
    pub fn lead(self, kind: FindingKind) -> Lead {
        self.explained(kind, self.site, Cause::Seen(self.fact.clone()))
    }

    pub fn explained(self, kind: FindingKind, site: &Site, cause: Cause) -> Lead {
        Lead::certain(self.source, kind, site, cause)
    }
}

/// A buffer as a kernel's argument.
pub struct Use<'e> {
    pub launch: &'e Launch,
    pub element: Element,
}

impl<'e> Evidence<'e> {
    pub fn new(run: &'e Run, program: &'e Program) -> Self {
        Self { run, program, scopes: OnceCell::new() }
    }

    pub fn scopes(&self) -> &Scopes {
        self.scopes.get_or_init(|| Scopes::of(self.program))
    }

    /// One that the run's own calls show.
    pub fn lead(&self, kind: FindingKind, site: &Site, cause: Cause) -> Lead {
        Lead::certain(self.run.source, kind, site, cause)
    }

    /// The run's own observations, and then the second opinion's.
    pub fn seen(&self) -> impl Iterator<Item = Seen<'e>> + use<'e> {
        let by =
            |source| move |Observation { site, fact }: &'e Observation| Seen { source, site, fact };
        let second = self.run.second_opinion.iter().flat_map(|it| &it.observations);
        self.run.observations.iter().map(by(self.run.source)).chain(second.map(by(Source::Sim)))
    }

    pub fn acts(&self) -> impl Iterator<Item = (Seen<'e>, &'e Act)> + use<'e> {
        self.seen().filter_map(|seen| {
            if let Fact::Act(act) = seen.fact { Some((seen, act)) } else { None }
        })
    }

    pub fn warned(&self, concern: Concern) -> impl Iterator<Item = (&'e Site, Cause)> + use<'e> {
        let warnings = self.run.warnings.iter().filter(move |it| it.concern == Some(concern));
        warnings.filter_map(|it| Some((it.site.as_ref()?, Cause::Warned(it.clone()))))
    }

    pub fn accepted_launches(&self) -> impl Iterator<Item = (&'e Call, &'e Launch)> + use<'e> {
        let accepted = self.run.calls.iter().filter(|call| !call.failed());
        accepted.filter_map(|call| Some((call, call.launch()?)))
    }

    pub fn copies(&self) -> impl Iterator<Item = (&'e Call, &'e Transfer)> + use<'e> {
        self.run.calls.iter().filter_map(|call| match &call.op {
            Op::Copy(copy) => Some((call, copy)),
            _ => None,
        })
    }

    pub fn uses(&self, id: BufferId) -> impl Iterator<Item = Use<'e>> + use<'e> {
        self.accepted_launches().flat_map(move |(_, launch)| {
            launch.arguments.iter().filter_map(move |argument| match *argument {
                Argument::Pointer { to, element, .. } if to.buffer() == Some(id) => {
                    Some(Use { launch, element })
                }
                _ => None,
            })
        })
    }

    pub fn buffer(&self, pointer: Pointer) -> Option<&'e Buffer> {
        self.run.buffer_at(pointer)
    }

    pub fn is_named(&self, pointer: Pointer, name: &str) -> bool {
        self.buffer(pointer).is_some_and(|buffer| buffer.name == name)
    }

    /// As the source has it.
    pub fn argument(&self, call: &Call, position: usize) -> Option<&scopes::Argument> {
        let position = match position {
            // In a 2-D copy, a pitch follows each pointer.
            SOURCE | SIZE if call.name.starts_with("cudaMemcpy2D") => 2 * position,
            _ => position,
        };
        self.scopes().argument(&call.site, &call.name, position)
    }

    pub fn variable(&self, call: &Call, position: usize) -> Option<&Variable> {
        Some(&self.scopes().variables[self.argument(call, position)?.variable?])
    }

    pub fn first_sticky(&self) -> Option<&'e Call> {
        self.run.calls.iter().filter(|call| call.code.is_sticky()).min_by_key(|call| call.first)
    }

    /// The program itself found its result wrong. One that was stopped, or left early, has found nothing.
    pub fn has_failed(&self) -> bool {
        let gave_up = match self.run.ending {
            Ending::Exited { status } => status != 0 && !self.has_left_early(),
            Ending::Crashed { signal, .. } => signal == libc::SIGABRT,
            Ending::TimedOut { .. } | Ending::Stopped { .. } => false,
        };
        gave_up || self.run.checks.iter().any(|check| check.wrong > 0)
    }

    /// Whether a function that ran has a copy, further down than the last launch, that was never reached.
    pub fn has_left_early(&self) -> bool {
        let last = self.accepted_launches().max_by_key(|(call, _)| call.last);
        let is_further =
            |copy: &scopes::Call| last.is_none_or(|(call, _)| copy.lines.first > call.site);
        let was_made =
            |copy: &scopes::Call| self.run.calls.iter().any(|it| copy.lines.hold(&it.site));
        let mut copies =
            self.scopes().calls.iter().filter(|it| it.function.starts_with("cudaMemcpy"));
        let was_entered = |copy: &scopes::Call| {
            let function = self.scopes().function_at(&copy.lines.first);
            function.is_some_and(|function| {
                self.run.calls.iter().any(|it| function.lines.hold(&it.site))
            })
        };
        copies.any(|copy| is_further(copy) && was_entered(copy) && !was_made(copy))
    }
}
