//! Streams and events, and what comes before what among them.

use std::collections::VecDeque;
use std::thread::ThreadId;

use crate::api::{Answer, Scope, Stream};
use crate::run::ErrorCode;
use crate::sim::observe::Footprint;

/// As measured on an H200.
const QUEUE_LENGTH: usize = 1022;
const MAX_HISTORY: usize = 256;
/// A program that keeps asking is waiting.
const POLLS_UNTIL_DONE: u32 = 3;
/// Keeps handles clear of the small numbers that CUDA gives a meaning.
const FIRST_HANDLE: u64 = 0x5742_0000_0000;
const STALE: ErrorCode = ErrorCode::INVALID_HANDLE;

/// For each lane, the number of its latest work that is known to come first.
#[derive(Clone, Default)]
pub struct Clock(Vec<u64>);

impl Clock {
    fn join(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(ours, &theirs)| *ours = theirs.max(*ours));
    }

    fn covers(&self, ticket: Ticket) -> bool {
        self.0.get(ticket.lane).is_some_and(|&known| known >= ticket.number)
    }
}

#[derive(Clone, Copy)]
pub struct Ticket {
    lane: usize,
    pub number: u64,
}

pub struct Queued<W> {
    pub ticket: Ticket,
    clock: Clock,
    pub work: W,
}

/// A stream's state. Lane 0 is the default stream's.
#[derive(Default)]
struct Lane {
    clock: Clock,
    non_blocking: bool,
    is_destroyed: bool,
    /// The host thread whose own default stream this is.
    owner: Option<ThreadId>,
}

struct Event {
    /// With the modelled time.
    recorded: Option<(Clock, u64)>,
    is_timed: bool,
}

pub struct Streams<W> {
    lanes: Vec<Lane>,
    events: Vec<Option<Event>>,
    spare_events: Vec<usize>,
    host: Clock,
    pub pending: VecDeque<Queued<W>>,
    /// Work that has run, and that the host has not waited for.
    history: VecDeque<(Ticket, Footprint)>,
    made: u64,
    polls: u32,
    pub was_full: bool,
    /// When all the queued work would be done, by a crude model. It only keeps a program's clocks moving.
    pub modelled_ns: u64,
}

impl<W> Streams<W> {
    pub fn new() -> Self {
        Self {
            lanes: vec![Lane::default()],
            events: Vec::new(),
            spare_events: Vec::new(),
            host: Clock::default(),
            pending: VecDeque::new(),
            history: VecDeque::new(),
            made: 0,
            polls: 0,
            was_full: false,
            modelled_ns: 0,
        }
    }

    pub fn reset(&mut self) {
        self.lanes[1..].iter_mut().for_each(|lane| lane.is_destroyed = lane.owner.is_none());
        self.events.iter_mut().for_each(|event| *event = None);
    }

    pub fn lane(&mut self, stream: Stream) -> Answer<usize> {
        match stream {
            Stream(0) | Stream::LEGACY => Ok(0),
            Stream::PER_THREAD => {
                let owner = Some(std::thread::current().id());
                Ok(self.lanes.iter().position(|lane| lane.owner == owner).unwrap_or_else(|| {
                    self.lanes.push(Lane { owner, ..Lane::default() });
                    self.lanes.len() - 1
                }))
            }
            Stream(handle) => {
                let index = handle.wrapping_sub(FIRST_HANDLE) as usize;
                self.lanes.get(index).filter(|lane| !lane.is_destroyed).map(|_| index).ok_or(STALE)
            }
        }
    }

    pub fn create_stream(&mut self, flags: i32) -> u64 {
        let is_spare = |lane: &Lane| lane.is_destroyed && self.pending.is_empty();
        let index = self.lanes.iter().position(is_spare).unwrap_or(self.lanes.len());
        self.lanes.resize_with(self.lanes.len().max(index + 1), Lane::default);
        (self.lanes[index].non_blocking, self.lanes[index].is_destroyed) = (flags != 0, false);
        FIRST_HANDLE + index as u64
    }

    pub fn destroy_stream(&mut self, handle: u64) -> Answer {
        let index =
            self.lane(Stream(handle)).ok().filter(|_| handle > FIRST_HANDLE).ok_or(STALE)?;
        self.lanes[index].is_destroyed = true;
        Ok(())
    }

    pub fn create_event(&mut self, flags: i32) -> u64 {
        const DISABLE_TIMING: i32 = 2;
        let index = self.spare_events.pop().unwrap_or(self.events.len());
        self.events.resize_with(self.events.len().max(index + 1), || None);
        self.events[index] = Some(Event { recorded: None, is_timed: flags & DISABLE_TIMING == 0 });
        FIRST_HANDLE + index as u64
    }

    fn event(&mut self, handle: u64) -> Answer<&mut Event> {
        self.events
            .get_mut(handle.wrapping_sub(FIRST_HANDLE) as usize)
            .and_then(Option::as_mut)
            .ok_or(STALE)
    }

    pub fn destroy_event(&mut self, handle: u64) -> Answer {
        self.event(handle)?;
        self.events[*self.spare_events.push_mut((handle - FIRST_HANDLE) as usize)] = None;
        Ok(())
    }

    /// All that comes before new work in the lane. The default stream and the blocking ones wait for each other.
    pub fn next_in(&self, own: usize) -> Clock {
        let mut clock = self.host.clone();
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

    pub fn record(&mut self, event: u64, stream: Stream) -> Answer {
        const RECORDING_NS: u64 = 1000;
        let lane = self.lane(stream)?;
        self.modelled_ns += RECORDING_NS;
        let (clock, now) = (self.next_in(lane), self.modelled_ns);
        self.event(event)?.recorded = Some((clock.clone(), now));
        self.lanes[lane].clock = clock;
        Ok(())
    }

    pub fn wait_for_event(&mut self, stream: Stream, event: u64) -> Answer {
        let (lane, clock) = (self.lane(stream)?, self.target(Scope::Event(event))?);
        self.lanes[lane].clock.join(&clock);
        Ok(())
    }

    pub fn elapsed_ms(&mut self, start: u64, end: u64) -> Answer<f32> {
        let mut recorded = |handle| {
            self.event(handle)
                .and_then(|it| it.recorded.clone().filter(|_| it.is_timed).ok_or(STALE))
        };
        let (start, end) = (recorded(start)?, recorded(end)?);
        match self.is_pending(&start.0) || self.is_pending(&end.0) {
            true => Err(ErrorCode::NOT_READY),
            false => Ok(((end.1 as f64 - start.1 as f64) / 1e6) as f32),
        }
    }

    pub fn is_full(&self) -> bool {
        self.pending.len() >= QUEUE_LENGTH
    }

    pub fn push(&mut self, lane: usize, work: W) {
        self.made += 1;
        let mut clock = self.next_in(lane);
        clock.0.resize(self.lanes.len(), 0);
        clock.0[lane] = self.made;
        self.lanes[lane].clock = clock.clone();
        self.pending.push_back(Queued { ticket: Ticket { lane, number: self.made }, clock, work });
    }

    pub fn everything(&self) -> Clock {
        Clock(vec![self.made; self.lanes.len()])
    }

    pub fn target(&mut self, scope: Scope) -> Answer<Clock> {
        Ok(match scope {
            Scope::Device => self.everything(),
            Scope::Stream(stream) => self.lane(stream).map(|lane| self.next_in(lane))?,
            Scope::Event(event) => {
                self.event(event)?.recorded.as_ref().map(|it| it.0.clone()).unwrap_or_default()
            }
        })
    }

    pub fn is_pending(&self, clock: &Clock) -> bool {
        self.pending.iter().any(|queued| clock.covers(queued.ticket))
    }

    /// An error unless the work is to count as done.
    pub fn poll(&mut self, scope: Scope) -> Answer {
        self.polls += 1;
        let target = self.target(scope)?;
        if self.polls < POLLS_UNTIL_DONE && self.is_pending(&target) {
            Err(ErrorCode::NOT_READY)
        } else {
            Ok(())
        }
    }

    pub fn take_due(&mut self, target: &Clock) -> Option<Queued<W>> {
        self.pending.remove(self.pending.iter().position(|queued| target.covers(queued.ticket))?)
    }

    /// The work that has run, and that nothing puts before this.
    pub fn rivals<'s>(&'s self, queued: &'s Queued<W>) -> impl Iterator<Item = &'s Footprint> {
        self.history
            .iter()
            .filter(|(earlier, _)| !queued.clock.covers(*earlier))
            .map(|(_, footprint)| footprint)
    }

    /// Whether other work, past or yet to come, may be unordered with this.
    pub fn may_have_rivals(&self, queued: &Queued<W>, is_awaited: bool) -> bool {
        let is_unordered = |other: &Queued<W>| !other.clock.covers(queued.ticket);
        self.lanes.len() > 1
            && (!is_awaited
                || self.rivals(queued).next().is_some()
                || self.pending.iter().any(is_unordered))
    }

    pub fn remember(&mut self, ticket: Ticket, footprint: Footprint) {
        self.history.push_back((ticket, footprint));
        self.history.drain(..self.history.len().saturating_sub(MAX_HISTORY));
    }

    pub fn note_waited(&mut self, target: &Clock) {
        self.host.join(target);
        self.polls = 0;
        if self.pending.is_empty() {
            self.history.retain(|(ticket, _)| !self.host.covers(*ticket));
        }
    }
}
