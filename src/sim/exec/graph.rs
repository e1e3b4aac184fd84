//! A function's runs of straight code, its loops, and the order in which to lay them out.
//!
//! A divergent warp runs the lanes that are furthest behind. So that lanes meet again where their
//! paths join, a join must come after its branches, and a loop's exits after the whole loop.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::ops::Range;

use crate::ptx::{Instruction, Operand};

pub struct Graph {
    /// Each a range of instructions. The last is empty, and stands for the function's end.
    pub runs: Vec<Range<usize>>,
    /// The reachable runs.
    pub order: Vec<usize>,
    /// Each loop's runs, by the run at its top.
    pub loops: BTreeMap<usize, BTreeSet<usize>>,
    successors: Vec<Vec<usize>>,
}

pub fn labels<'i>(instruction: &'i Instruction) -> impl Iterator<Item = usize> + 'i {
    instruction.operands.iter().flat_map(Operand::parts).filter_map(|operand| match operand {
        Operand::Label(target) => Some(*target),
        _ => None,
    })
}

fn leaves(instruction: &Instruction) -> bool {
    matches!(instruction.opcode, "bra" | "brx" | "ret" | "exit" | "trap")
}

pub fn falls_through(instruction: &Instruction) -> bool {
    instruction.guard.is_some() || !leaves(instruction)
}

impl Graph {
    pub fn of(body: &[Instruction]) -> Self {
        let mut starts = BTreeSet::from([0, body.len()]);
        for (index, instruction) in body.iter().enumerate() {
            starts.extend(labels(instruction));
            if leaves(instruction) || matches!(instruction.opcode, "bar" | "barrier") {
                starts.insert(index + 1);
            }
        }
        let ends = starts.iter().skip(1).chain(starts.last());
        let runs = starts.iter().zip(ends).map(|(&start, &end)| start..end).collect();
        let mut graph =
            Self { runs, order: Vec::new(), loops: BTreeMap::new(), successors: Vec::new() };
        let successors = |(number, run): (usize, &Range<usize>)| {
            let Some(last) = body[run.clone()].last() else { return Vec::new() };
            let next = falls_through(last).then_some(number + 1);
            next.into_iter().chain(labels(last).map(|target| graph.run_of(target))).collect()
        };
        graph.successors = graph.runs.iter().enumerate().map(successors).collect();
        let (forward, backward) = graph.classify_edges();
        graph.find_loops(&forward, &backward);
        graph.lay_out(&forward, &backward);
        graph
    }

    pub fn run_of(&self, instruction: usize) -> usize {
        self.runs.partition_point(|run| run.start <= instruction) - 1
    }

    pub fn leaves_loop(&self, run: usize, members: &BTreeSet<usize>) -> bool {
        self.successors[run].iter().any(|next| !members.contains(next))
    }

    /// A backward edge leads to a run that a depth-first walk is still inside.
    fn classify_edges(&self) -> (Vec<[usize; 2]>, Vec<[usize; 2]>) {
        let (mut forward, mut backward) = (Vec::new(), Vec::new());
        let mut is_seen = vec![false; self.runs.len()];
        let mut is_open = is_seen.clone();
        let mut path = vec![(0, self.successors[0].iter())];
        (is_seen[0], is_open[0]) = (true, true);
        while let Some((run, rest)) = path.last_mut() {
            match rest.next() {
                Some(&next) if is_open[next] => backward.push([*run, next]),
                Some(&next) => {
                    forward.push([*run, next]);
                    if !std::mem::replace(&mut is_seen[next], true) {
                        is_open[next] = true;
                        path.push((next, self.successors[next].iter()));
                    }
                }
                None => {
                    is_open[*run] = false;
                    path.pop();
                }
            }
        }
        (forward, backward)
    }

    fn find_loops(&mut self, forward: &[[usize; 2]], backward: &[[usize; 2]]) {
        let mut predecessors = vec![Vec::new(); self.runs.len()];
        for &[from, to] in forward.iter().chain(backward) {
            predecessors[to].push(from);
        }
        for &[bottom, top] in backward {
            let members = self.loops.entry(top).or_insert_with(|| BTreeSet::from([top]));
            let mut pending = vec![bottom];
            while let Some(run) = pending.pop() {
                if members.insert(run) {
                    pending.extend(&predecessors[run]);
                }
            }
        }
    }

    fn lay_out(&mut self, forward: &[[usize; 2]], backward: &[[usize; 2]]) {
        let mut edges = forward.to_vec();
        for &[bottom, top] in backward {
            let members = &self.loops[&top];
            let exits =
                forward.iter().filter(|[from, to]| members.contains(from) && !members.contains(to));
            edges.extend(exits.map(|&[_, exit]| [bottom, exit]));
        }
        // Loops that `goto` has tangled may allow no order with every exit last.
        self.order = self.sorted(&edges).or_else(|| self.sorted(forward)).unwrap_or_default();
    }

    /// Each edge's start before its end, and otherwise as the compiler had them.
    fn sorted(&self, edges: &[[usize; 2]]) -> Option<Vec<usize>> {
        let mut awaited = vec![0; self.runs.len()];
        let mut followers = vec![Vec::new(); self.runs.len()];
        for &[from, to] in edges {
            awaited[to] += 1;
            followers[from].push(to);
        }
        let (mut order, mut ready) = (Vec::new(), BinaryHeap::from([Reverse(0)]));
        while let Some(Reverse(run)) = ready.pop() {
            order.push(run);
            for &next in &followers[run] {
                awaited[next] -= 1;
                if awaited[next] == 0 {
                    ready.push(Reverse(next));
                }
            }
        }
        awaited.iter().all(|&count| count == 0).then_some(order)
    }
}
