//! The host and the GPU over time.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::{summary, title};
use crate::engine::Outcome;
use crate::run::units::{count, time};
use crate::run::{Activity, Lane, Run};
use crate::tui::keys::Action;
use crate::tui::paint::text::{
    Lines, Spans, gap, hang, muted, pad, paragraph, span, spread, stack,
};
use crate::tui::paint::{Canvas, theme};

const LOOKS: [(Activity, char, &str, Style); 4] = [
    (Activity::Kernel, '█', "kernel, or queueing one", theme::ACCENT),
    (Activity::Copy, '▒', "copy", theme::VIOLET),
    (Activity::Waiting, '~', "waiting", theme::CAUTION),
    (Activity::Other, '-', "other call", theme::MUTED),
];
const LABEL: usize = 6;

/// The part of the run in view: a 2^-`depth` share, from `start`, where the whole is 1.
#[derive(Clone, Copy, Default)]
pub struct Window {
    start: f64,
    depth: i32,
}

impl Window {
    fn share(self) -> f64 {
        0.5f64.powi(self.depth)
    }

    pub fn act(&mut self, action: Action) -> bool {
        let mut middle = self.start + self.share() / 2.0;
        match action {
            Action::Closer => self.depth = (self.depth + 1).min(16),
            Action::Further => self.depth = (self.depth - 1).max(0),
            Action::Earlier => middle -= self.share() / 4.0,
            Action::Later => middle += self.share() / 4.0,
            _ => return false,
        }
        self.start = (middle - self.share() / 2.0).clamp(0.0, 1.0 - self.share());
        true
    }
}

/// Each cell shows what fills most of it, however little that is.
fn lane(run: &Run, lane: Lane, from_ns: f64, cell_ns: f64, cells: usize) -> Spans {
    let cell = |index: usize| {
        let (start, end) =
            (from_ns + index as f64 * cell_ns, from_ns + (index + 1) as f64 * cell_ns);
        let filled = |activity| {
            let spans =
                run.timeline.iter().filter(|span| span.lane == lane && span.activity == activity);
            spans
                .map(|span| {
                    ((span.end_ns as f64).min(end) - (span.start_ns as f64).max(start)).max(0.0)
                })
                .sum::<f64>()
        };
        match LOOKS.iter().map(|look| (filled(look.0), look)).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((ns, (_, letter, _, style))) if ns > 0.0 => span(letter.to_string(), *style),
            _ => muted(if start < run.total_ns.unwrap_or(0) as f64 { "·" } else { " " }),
        }
    };
    (0..cells).map(cell).collect()
}

pub fn draw(canvas: &mut Canvas, area: Rect, sides: &[Outcome], window: Window) {
    let area = canvas.frame(area, Spans::new(), theme::MUTED);
    let room = usize::from(area.width);
    let Some(total_ns) = sides.iter().filter_map(|side| side.run.total_ns).max() else {
        return canvas.lines(area, paragraph("A simulated run has no times, so it has no timeline. The Calls pane shows the order of its work.", theme::MUTED, room));
    };
    // The host's set-up before its first call would push all the rest into a corner.
    let first_ns = sides
        .iter()
        .flat_map(|side| &side.run.timeline)
        .map(|span| span.start_ns)
        .min()
        .unwrap_or(0)
        .min(total_ns);
    let (whole_ns, cells) = ((total_ns - first_ns).max(1) as f64, room - LABEL);
    let (from_ns, cell_ns) =
        (first_ns as f64 + window.start * whole_ns, window.share() * whole_ns / cells as f64);
    let is_tall = usize::from(area.height) >= 15 * sides.len();
    let longest = summary::longest_ns(sides);
    let one = |side: &Outcome| {
        let row = |name, which| {
            vec![
                [pad(vec![muted(name)], LABEL), lane(&side.run, which, from_ns, cell_ns, cells)]
                    .concat()
                    .into();
                1 + usize::from(is_tall)
            ]
        };
        let stall = side.run.queue.stall.as_ref().map(|stall| {
            muted(format!("  the queue was full after {} launches", count(stall.after_launches)))
        });
        let heading: Lines = vec![title(side).into_iter().chain(stall).collect()];
        let bars =
            if is_tall { summary::time_bars(&side.run, longest, room) } else { Lines::new() };
        stack([[heading, row("host", Lane::Host), row("GPU", Lane::Gpu)].concat(), bars])
    };
    let axis = spread(
        vec![gap(LABEL), muted(time(from_ns as u64))],
        vec![muted(time((from_ns + cell_ns * cells as f64) as u64))],
        room,
    );
    let legend = LOOKS
        .iter()
        .flat_map(|(_, letter, name, style)| {
            [span(letter.to_string(), *style), muted(format!(" {name}  "))]
        })
        .chain([muted("· no call")]);
    let method = paragraph(
        "The GPU's lane is laid out from measured durations, in queue order.",
        theme::MUTED,
        room,
    );
    let lanes = [vec![axis], stack(sides.iter().map(one))].concat();
    canvas.scrolled(area, stack([lanes, [hang(vec![], legend.collect(), room), method].concat()]));
}
