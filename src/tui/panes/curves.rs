//! The curves that a lesson asks for, on scales that both sides share.

use ratatui::layout::Rect;
use ratatui::symbols::Marker;

use crate::course::Plot;
use crate::engine::Outcome;
use crate::run::Run;
use crate::run::units::figure;
use crate::tui::paint::chart::{Scale, Series, chart};
use crate::tui::paint::text::{Lines, muted, paragraph, spread, stack};
use crate::tui::paint::theme;

fn values(run: &Run, name: &str) -> Vec<f64> {
    run.report(name)
        .map(|report| report.values.iter().map(|value| value.0).collect())
        .unwrap_or_default()
}

fn points(plot: &Plot, run: &Run) -> Vec<(f64, f64)> {
    let ys = values(run, &plot.y);
    plot.x
        .as_ref()
        .map_or_else(|| (1..=ys.len()).map(|x| x as f64).collect(), |x| values(run, x))
        .into_iter()
        .zip(ys)
        .collect()
}

pub fn plots(plots: &[Plot], side: &Outcome, all: &[Outcome], area: Rect) -> Lines {
    let (room, height) = (usize::from(area.width), usize::from(area.height));
    let rows =
        if height / plots.len().max(1) >= 14 { height / plots.len().max(1) - 1 } else { height };
    let one = |plot: &Plot| {
        let unit = side.run.report(&plot.y).map_or("", |report| &report.unit);
        let mut heading = paragraph(
            &if unit.is_empty() { plot.title.clone() } else { format!("{}, {unit}", plot.title) },
            theme::STRONG,
            room,
        );
        let own = points(plot, &side.run);
        if own.is_empty() {
            let why = if side.run.total_ns.is_none() {
                "A simulated run has no times to draw."
            } else {
                "The program reported no values."
            };
            return [heading, paragraph(why, theme::MUTED, room)].concat();
        }
        let roof_of = |run: &Run| values(run, plot.roof.as_ref()?).last().copied();
        let every: Vec<_> = all.iter().flat_map(|side| points(plot, &side.run)).collect();
        let roofs = all.iter().filter_map(|side| roof_of(&side.run)).flat_map(|roof| [0.0, roof]);
        let (x, y) = (
            Scale::covering(every.iter().map(|at| at.0), false),
            Scale::covering(every.iter().map(|at| at.1).chain(roofs), plot.log_y),
        );
        let mut series = Vec::new();
        if let Some(roof) = roof_of(&side.run) {
            heading.extend(paragraph(
                &format!("• the roof, {}", figure(roof, unit)),
                theme::CAUTION,
                room,
            ));
            series.push(Series {
                points: own.iter().map(|at| (at.0, roof)).collect(),
                style: theme::CAUTION,
                marker: Marker::Dot,
                joined: true,
            });
        }
        series.push(Series {
            points: own,
            style: theme::standing(side),
            marker: Marker::Braille,
            joined: true,
        });
        let rows = rows.saturating_sub(heading.len() + 1).max(5);
        let across =
            plot.x_label.as_ref().or(plot.x.as_ref()).map_or("in the order reported", |it| it);
        let label = spread(Vec::new(), vec![muted(format!("{across} →"))], room);
        [heading, chart(&series, x, y, room, rows), vec![label]].concat()
    };
    stack(plots.iter().map(one))
}
