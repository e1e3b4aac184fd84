//! Times launches and copies on the GPU, with a pair of events around a sample of them.
//!
//! Each event takes a place in the launch queue, so few may be pending. Nothing here ever waits.

use std::collections::VecDeque;

use crate::device::{Device, Event, Scope, Stream};
use crate::trace::Board;

/// A call is timed on its first occurrences, and then once in a while.
const FIRST_OCCURRENCES: u64 = 32;
const THEN_EVERY: u64 = 127;
/// Pairs in the queue: up to 6 of its 1,022 places, or more for calls that have no time yet.
const MAX_PENDING: usize = 3;
const MAX_PENDING_FOR_NEW_CALLS: usize = 64;
/// Asking whether a pair is done costs about as much as a launch.
const ASK_EVERY: u64 = 8;

pub struct Lap {
    call: usize,
    events: [Event; 2],
}

pub struct Stopwatch {
    is_on: bool,
    spare: Vec<[Event; 2]>,
    pending: VecDeque<Lap>,
    /// The host has waited since the oldest pair was last asked about.
    may_be_done: bool,
}

impl Stopwatch {
    pub fn new(device: &mut dyn Device, is_on: bool) -> Self {
        let mut stopwatch =
            Self { is_on, spare: Vec::new(), pending: VecDeque::new(), may_be_done: false };
        // The first event is slow to record, and must not be the program's.
        if let Some(events) = is_on.then(|| stopwatch.pair(device)).flatten() {
            let _ = events.map(|event| device.record_event(event, Stream::default()));
            stopwatch.spare.push(events);
        }
        stopwatch
    }

    /// A call's first time is collected at once, since a later fault would take it with the context.
    pub fn note_wait(&mut self, device: &mut dyn Device, board: &Board) {
        if self.pending.iter().any(|lap| board.tallies[lap.call].timed.get() == 0) {
            self.collect(device, board);
        }
        self.may_be_done = true;
    }

    pub fn start(
        &mut self,
        device: &mut dyn Device,
        board: &Board,
        call: usize,
        on: Stream,
    ) -> Option<Lap> {
        let count = board.tallies[call].count.get();
        if !self.is_on || (count >= FIRST_OCCURRENCES && !count.is_multiple_of(THEN_EVERY)) {
            return None;
        }
        let room = if count == 0 { MAX_PENDING_FOR_NEW_CALLS } else { MAX_PENDING };
        let asks =
            self.may_be_done || count.is_multiple_of(ASK_EVERY) || count >= FIRST_OCCURRENCES;
        if self.pending.len() >= room && asks {
            self.collect(device, board);
        }
        let events = (self.pending.len() < room).then(|| self.pair(device))??;
        device.record_event(events[0], on).ok()?;
        Some(Lap { call, events })
    }

    pub fn stop(&mut self, device: &mut dyn Device, lap: Option<Lap>, on: Stream, accepted: bool) {
        let Some(lap) = lap else { return };
        if accepted && device.record_event(lap.events[1], on).is_ok() {
            self.pending.push_back(lap);
        } else {
            self.spare.push(lap.events);
        }
    }

    /// Takes the times of the pairs that are done.
    pub fn collect(&mut self, device: &mut dyn Device, board: &Board) {
        self.may_be_done = false;
        let is_done =
            |device: &mut dyn Device, lap: &Lap| device.query(Scope::Event(lap.events[1])).is_ok();
        while let Some(lap) = self.pending.pop_front_if(|lap| is_done(device, lap)) {
            if let Ok(ms) = device.elapsed_ms(lap.events[0], lap.events[1]) {
                let (tally, ns) = (&board.tallies[lap.call], (f64::from(ms) * 1e6) as u64);
                if tally.timed.get() == 0 {
                    tally.first_timed_ns.set(ns);
                }
                tally.timed.add(1);
                tally.timed_ns.add(ns);
            }
            self.spare.push(lap.events);
        }
    }

    fn pair(&mut self, device: &mut dyn Device) -> Option<[Event; 2]> {
        self.spare
            .pop()
            .or_else(|| Some([device.create_event(0).ok()?, device.create_event(0).ok()?]))
    }
}
