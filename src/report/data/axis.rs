//! One direction of a picture: which elements each cell stands for, and where the blocks' lines fall.

use std::ops::Range;

use crate::report::pictures::share_of;

/// There are at least about this many cells from one line to the next.
const CELLS_BETWEEN_LINES: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Slot {
    Elements(Range<u64>),
    Line,
}

/// At most `room` slots for these elements. A line comes before each of `edges`, as far as there is room.
pub fn slots(window: Range<u64>, room: usize, edges: &[u64]) -> Vec<Slot> {
    let inside: Vec<_> = edges
        .iter()
        .copied()
        .filter(|edge| (window.start + 1..window.end).contains(edge))
        .collect();
    let every = inside.len().div_ceil((room / CELLS_BETWEEN_LINES).max(1)).max(1);
    let is_kept =
        |(place, _): &(usize, &u64)| room > CELLS_BETWEEN_LINES && (place + 1) % every == 0;
    let kept = inside.iter().enumerate().filter(is_kept).map(|(_, edge)| *edge);
    let bounds: Vec<_> = [window.start].into_iter().chain(kept).chain([window.end]).collect();
    let (segments, length) = (bounds.len() - 1, window.end - window.start);
    // Each segment has one cell at least, so that a thin strip at an edge shows.
    let spare = room.saturating_sub(2 * segments - 1) as u64;
    let spare_before = |bound: u64| ((bound - window.start) * spare / length.max(1)) as usize;
    let segment = |&[start, end]: &[u64; 2]| {
        let cells = 1 + spare_before(end) - spare_before(start);
        let cell = |cell| share_of(cell, cells, (end - start) as usize);
        (0..cells)
            .map(cell)
            .map(|it| Slot::Elements(start + it.start as u64..start + it.end as u64))
            .collect::<Vec<_>>()
    };
    bounds.array_windows().map(segment).collect::<Vec<_>>().join(&Slot::Line)
}

/// One slot for each element, and a line at each edge.
pub fn single_slots(window: Range<u64>, edges: &[u64]) -> Vec<Slot> {
    let with_line = |at: u64| {
        let line = (at > window.start && edges.binary_search(&at).is_ok()).then_some(Slot::Line);
        line.into_iter().chain([Slot::Elements(at..at + 1)])
    };
    window.clone().flat_map(with_line).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_element_has_a_cell_and_no_cell_crosses_a_line(
            start in 0u64..50, length in 1u64..3000, room in 1usize..120, block in 1u64..200,
        ) {
            let edges: Vec<_> = (0..start + length).step_by(block as usize).collect();
            let slots = slots(start..start + length, room, &edges);
            prop_assert!(slots.len() <= room);
            let mut reached = start;
            for slot in slots {
                match slot {
                    Slot::Line => prop_assert!(edges.contains(&reached)),
                    Slot::Elements(range) => {
                        prop_assert!(range.start <= reached && range.start < range.end);
                        reached = reached.max(range.end);
                    }
                }
            }
            prop_assert_eq!(reached, start + length);
        }
    }
}
