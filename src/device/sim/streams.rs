//! Streams and events. Work runs only when something waits for it, so a missing wait shows.

use std::collections::VecDeque;

use super::machine::{Concurrent, machine};
use super::work::Work;
use crate::device::{DeviceResult, Event, Scope, Stream};
use crate::run::ErrorCode;

/// As measured on an H200.
const QUEUE_LENGTH: usize = 1022;
const MAX_HISTORY: usize = 256;
/// A program that keeps asking is waiting.
const POLLS_UNTIL_DONE: u32 = 3;

/// For each stream, the number of its latest work that is known to come first.
#[derive(Clone, Default)]
struct Clock(Vec<u64>);

impl Clock {
    fn join(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(ours, &theirs)| *ours = theirs.max(*ours));
    }

    fn covers(&self, (stream, number): Ticket) -> bool {
        self.0.get(stream).is_some_and(|&known| known >= number)
    }
}

/// A stream, and the number of some work in it.
type Ticket = (usize, u64);

#[derive(Default)]
struct Lane {
    clock: Clock,
    non_blocking: bool,
    is_destroyed: bool,
}

#[derive(Default)]
pub struct Streams {
    lanes: Vec<Lane>,
    /// `None` until recorded. With whether it may be timed.
    events: Vec<(Option<Clock>, bool)>,
    spare_events: Vec<usize>,
    host: Clock,
    pending: VecDeque<(Ticket, Clock, Work)>,
    history: VecDeque<(Ticket, Concurrent)>,
    made: u64,
    polls: u32,
    pub was_full: bool,
    /// A kernel's fault, for good.
    pub fault: Option<ErrorCode>,
}

impl Streams {
    pub fn new() -> Self {
        Self { lanes: vec![Lane::default()], ..Self::default() }
    }

    pub fn health(&self) -> DeviceResult {
        self.fault.map_or(Ok(()), Err)
    }

    pub fn create_stream(&mut self, non_blocking: bool) -> Stream {
        let is_spare = |lane: &Lane| lane.is_destroyed && self.pending.is_empty();
        let index = self.lanes.iter().position(is_spare).unwrap_or(self.lanes.len());
        self.lanes.resize_with(self.lanes.len().max(index + 1), Lane::default);
        (self.lanes[index].non_blocking, self.lanes[index].is_destroyed) = (non_blocking, false);
        Stream(index as u64)
    }

    pub fn destroy_stream(&mut self, stream: Stream) {
        self.lanes[stream.0 as usize].is_destroyed = true;
    }

    pub fn create_event(&mut self, is_timed: bool) -> Event {
        let index = self.spare_events.pop().unwrap_or(self.events.len());
        self.events.resize(self.events.len().max(index + 1), (None, false));
        self.events[index] = (None, is_timed);
        Event(index as u64)
    }

    pub fn destroy_event(&mut self, event: Event) {
        self.spare_events.push(event.0 as usize);
    }

    /// All that comes before new work in the stream. The default stream and the blocking ones wait for each other.
    fn next_in(&self, stream: Stream) -> Clock {
        let (mut clock, own) = (self.host.clone(), stream.0 as usize);
        for (index, lane) in self.lanes.iter().enumerate() {
            if index == own
                || (own == 0 && !lane.non_blocking)
                || (index == 0 && !self.lanes[own].non_blocking)
            {
                clock.join(&lane.clock);
            }
        }
        clock
    }

    pub fn record(&mut self, event: Event, stream: Stream) {
        self.lanes[stream.0 as usize].clock = self.next_in(stream);
        self.events[event.0 as usize].0 = Some(self.lanes[stream.0 as usize].clock.clone());
    }

    pub fn wait_for_event(&mut self, stream: Stream, event: Event) {
        let clock = self.target(Scope::Event(event));
        self.lanes[stream.0 as usize].clock.join(&clock);
    }

    /// The simulator has no clock, so all that can be told is whether there would be an answer.
    pub fn can_time(&self, event: Event) -> DeviceResult {
        match &self.events[event.0 as usize] {
            (Some(clock), true) if self.is_pending(clock) => Err(ErrorCode::NOT_READY),
            (Some(_), true) => Ok(()),
            _ => Err(ErrorCode::INVALID_HANDLE),
        }
    }

    pub fn push(&mut self, stream: Stream, work: Work) {
        self.was_full = self.pending.len() == QUEUE_LENGTH;
        if self.was_full {
            self.run(&self.target(Scope::Device));
        }
        self.made += 1;
        let (own, mut clock) = (stream.0 as usize, self.next_in(stream));
        clock.0.resize(self.lanes.len(), 0);
        clock.0[own] = self.made;
        self.lanes[own].clock = clock.clone();
        self.pending.push_back(((own, self.made), clock, work));
    }

    /// The host goes on while the latest work waits in the queue.
    pub fn leave_pending(&self) {
        machine().guard.queued = self.made;
        self.pending.back().into_iter().for_each(|(.., work)| work.guard(machine()));
    }

    fn target(&self, scope: Scope) -> Clock {
        match scope {
            Scope::Device => Clock(vec![self.made; self.lanes.len()]),
            Scope::Stream(stream) => self.next_in(stream),
            Scope::Event(event) => self.events[event.0 as usize].0.clone().unwrap_or_default(),
        }
    }

    fn is_pending(&self, clock: &Clock) -> bool {
        self.pending.iter().any(|(ticket, ..)| clock.covers(*ticket))
    }

    pub fn query(&mut self, scope: Scope) -> DeviceResult {
        self.polls += 1;
        if self.polls < POLLS_UNTIL_DONE && self.is_pending(&self.target(scope)) {
            return Err(ErrorCode::NOT_READY);
        }
        self.wait(scope)
    }

    pub fn wait(&mut self, scope: Scope) -> DeviceResult {
        let target = self.target(scope);
        self.run(&target);
        self.host.join(&target);
        self.polls = 0;
        if self.pending.is_empty() {
            self.history.retain(|(ticket, _)| !self.host.covers(*ticket));
        }
        self.health()
    }

    fn run(&mut self, target: &Clock) {
        if !self.is_pending(target) {
            return;
        }
        machine().guard.open_all();
        machine().open_device_memory(true);
        let among_streams = self.lanes.len() > 1;
        for (ticket, clock, work) in std::mem::take(&mut self.pending) {
            if self.fault.is_some() {
                continue;
            } else if !target.covers(ticket) {
                self.pending.push_back((ticket, clock, work));
                continue;
            }
            let unordered = self.history.iter().filter(|(earlier, _)| !clock.covers(*earlier));
            machine().concurrent = unordered.map(|(_, work)| work.clone()).collect();
            let start = machine().time + 1;
            self.fault = work.run(ticket.1, among_streams).err();
            if among_streams {
                self.history.push_back((
                    ticket,
                    Concurrent { times: start..machine().time + 1, what: work.describe(machine()) },
                ));
                self.history.drain(..self.history.len().saturating_sub(MAX_HISTORY));
            }
        }
        machine().open_device_memory(false);
        self.pending.iter().for_each(|(.., work)| work.guard(machine()));
        if self.pending.is_empty() {
            machine().guard.forget_touches();
        }
    }
}
