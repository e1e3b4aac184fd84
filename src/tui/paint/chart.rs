//! Curves as lines of text, so that they scroll with what stands around them.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::symbols::Marker;
use ratatui::text::Span;
use ratatui::widgets::{Axis, Chart, Dataset, GraphType, Widget};

use super::text::{Lines, muted};
use super::theme;
use crate::run::units;

pub struct Series {
    pub points: Vec<(f64, f64)>,
    pub style: Style,
    pub marker: Marker,
    pub joined: bool,
}

/// The stretch of values that an axis covers.
#[derive(Clone, Copy)]
pub struct Scale {
    low: f64,
    high: f64,
    logarithmic: bool,
}

impl Scale {
    pub fn covering(values: impl Iterator<Item = f64>, logarithmic: bool) -> Self {
        let mut scale = Self { low: f64::MAX, high: f64::MIN, logarithmic };
        for value in values {
            if let Some(place) = scale.place(value) {
                (scale.low, scale.high) = (scale.low.min(place), scale.high.max(place));
            }
        }
        if scale.low > scale.high {
            (scale.low, scale.high) = (0.0, 1.0);
        } else if scale.low == scale.high {
            let margin = (scale.low.abs() / 10.0).max(1e-9);
            (scale.low, scale.high) = (scale.low - margin, scale.high + margin);
        }
        scale
    }

    fn place(self, value: f64) -> Option<f64> {
        let place = if self.logarithmic { value.log10() } else { value };
        // Garbage near the largest double would make the span of the axis infinite.
        (place.abs() < 1e150).then_some(place)
    }

    fn axis(self, labels: usize) -> Axis<'static> {
        let label = |index: usize| {
            let place = self.low + (self.high - self.low) * index as f64 / (labels - 1) as f64;
            let value = if self.logarithmic { 10f64.powf(place) } else { place };
            let size = if self.logarithmic { value } else { self.high - self.low };
            muted(rounded(value, size))
        };
        let axis = Axis::default().style(theme::MUTED).bounds([self.low, self.high]);
        axis.labels((0..labels).map(label))
    }
}

/// `value` to about a hundredth of `size`.
fn rounded(value: f64, size: f64) -> String {
    let step = 10f64.powf(size.log10().floor() - 2.0);
    let step = if value.fract() == 0.0 && value.abs() < 1e9 { 1.0 } else { step };
    match (value / step).round() * step {
        large if large.abs() >= 1e9 => format!("{large:.1e}"),
        value => units::number(value),
    }
}

pub fn chart(series: &[Series], x: Scale, y: Scale, room: usize, rows: usize) -> Lines {
    let place = |series: &Series| -> Vec<_> {
        series.points.iter().filter_map(|at| Some((x.place(at.0)?, y.place(at.1)?))).collect()
    };
    let placed: Vec<_> = series.iter().map(place).collect();
    let datasets = series.iter().zip(&placed).map(|(series, points)| {
        let kind = if series.joined { GraphType::Line } else { GraphType::Scatter };
        Dataset::default().data(points).marker(series.marker).graph_type(kind).style(series.style)
    });
    let chart = Chart::new(datasets.collect())
        .x_axis(x.axis(if room >= 60 { 3 } else { 2 }))
        .y_axis(y.axis(if rows >= 11 { 3 } else { 2 }));
    render(chart, room, rows)
}

pub fn render(widget: impl Widget, room: usize, rows: usize) -> Lines {
    let mut buffer = Buffer::empty(Rect::new(0, 0, room as u16, rows as u16));
    widget.render(buffer.area, &mut buffer);
    let cells = buffer.content.chunks(room.max(1));
    cells
        .map(|row| row.iter().map(|at| Span::styled(at.symbol().to_owned(), at.style())).collect())
        .collect()
}
