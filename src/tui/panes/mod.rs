//! Pictures of runs. They read, and change nothing.

pub mod code;
pub mod curves;
pub mod data;
pub mod details;
pub mod profile;
pub mod summary;
pub mod sweep;
pub mod threads;
pub mod timeline;

use ratatui::layout::{Margin, Rect};
use ratatui::text::Line;

use super::paint::text::{Lines, Spans, muted, paragraph, span, stack};
use super::paint::{Canvas, columns, reading_column, theme};
use super::task::Task;
use crate::engine::{EngineError, Outcome};

pub fn title(side: &Outcome) -> Spans {
    let name = match &*side.label {
        "broken" => "Broken",
        "fixed" => "Fixed",
        "solution" => "Solution",
        "attempt" => "Yours",
        other => other,
    };
    vec![theme::standing_mark(side), span(name, theme::bold(theme::standing(side)))]
}

/// A box for each side, all under the same scrolling.
pub fn each_side<L: AsRef<[Line<'static>]>>(
    canvas: &mut Canvas,
    area: Rect,
    sides: &[Outcome],
    lines: impl Fn(&Outcome, Rect) -> L,
) {
    for (side, column) in sides.iter().zip(columns(area, sides.len())) {
        let room = canvas.frame(column, title(side), theme::standing(side));
        canvas.scrolled(room, lines(side, room));
    }
}

/// Prose at a width that is comfortable to read.
pub fn page(canvas: &mut Canvas, area: Rect, lines: impl FnOnce(usize) -> Lines) {
    let column = reading_column(area.inner(Margin::new(0, u16::from(area.height > 22))));
    canvas.scrolled(column, lines(column.width.into()));
}

/// Draws the task's result, or else why there is none.
pub fn when_ready<T: Send + 'static>(
    canvas: &mut Canvas,
    area: Rect,
    task: &Task<T>,
    draw: impl FnOnce(&mut Canvas, &T),
) {
    let area = area.inner(Margin::new(0, u16::from(task.value().is_none())));
    match &task.result {
        Some(Ok(value)) => draw(canvas, value),
        Some(Err(EngineError::Compile { program, errors })) => {
            page(canvas, area, |room| code::errors(program, errors, room))
        }
        Some(Err(error)) if task.status().is_none() => {
            let text = format!("Nothing to show: {error}.");
            page(canvas, area, |room| {
                stack([
                    paragraph(&text, theme::BAD, room),
                    vec![muted("Press r to try again.").into()],
                ])
            });
        }
        _ => page(canvas, area, |_| vec![muted("Working…").into()]),
    }
}
