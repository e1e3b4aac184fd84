//! Follows how far the host runs ahead of the GPU.

use crate::trace::{BLOCKED_LAUNCH_NS, Board, Launches};

/// No driver's queue fills before this many launches, so an earlier slow one has another cause.
const SHORTEST_QUEUE: u64 = 200;
/// So many slow launches close together are a full queue, and not the scheduler's doing.
const SLOW_LAUNCHES: u64 = 4;
const CLOSE_TOGETHER: u64 = 16;

pub struct Queue {
    board: &'static Board,
    made: u64,
    waited_for: u64,
    made_at_clock: Option<u64>,
    streak: Option<Streak>,
}

/// Slow launches, by their numbers since the last wait.
#[derive(Clone, Copy)]
struct Streak {
    first: u64,
    last: u64,
    count: u64,
    ns: u64,
}

impl Queue {
    pub fn new(board: &'static Board) -> Self {
        Self { board, made: 0, waited_for: 0, made_at_clock: None, streak: None }
    }

    pub fn made(&self) -> u64 {
        self.made
    }

    /// `was_full` comes from a device that knows; otherwise the launch's duration tells.
    pub fn launched(&mut self, call: usize, host_ns: u64, was_full: Option<bool>) {
        let ahead = self.made - self.waited_for;
        self.made += 1;
        note(&self.board.unwaited, ahead + 1, call);
        if !was_full.unwrap_or(ahead >= SHORTEST_QUEUE && host_ns > BLOCKED_LAUNCH_NS) {
            return;
        }
        if self.board.stall.count.get() > 0 {
            return self.board.blocked_ns.add(host_ns);
        }
        let going_on = self.streak.filter(|streak| ahead.abs_diff(streak.last) <= CLOSE_TOGETHER);
        let so_far = going_on.unwrap_or(Streak { first: ahead, last: ahead, count: 0, ns: 0 });
        let streak =
            Streak { last: ahead, count: so_far.count + 1, ns: so_far.ns + host_ns, ..so_far };
        self.streak = Some(streak);
        if streak.count == SLOW_LAUNCHES || was_full.is_some() {
            note(&self.board.stall, streak.first, call);
            self.board.blocked_ns.set(streak.ns);
        }
    }

    /// The first `launches` are known to be done.
    pub fn waited_for(&mut self, launches: u64) {
        self.waited_for = self.waited_for.max(launches);
        self.board.unwaited.count.set(self.made - self.waited_for);
    }

    pub fn read_clock(&mut self, now_ns: u64) {
        if self.made > 0 {
            self.board.last_clock_ns.set(now_ns);
        }
        // Only launches between two readings can have been timed.
        if self.made_at_clock.is_some_and(|made| made < self.made) || self.made == self.waited_for {
            let call = self.board.unwaited.call.get() as usize;
            note(&self.board.unwaited_at_clock, self.made - self.waited_for, call);
        }
        self.made_at_clock = Some(self.made);
    }
}

fn note(launches: &Launches, count: u64, call: usize) {
    launches.count.set(count);
    launches.call.set(call as u64);
}
