//! The roofline: the most operations a second that a card can reach, against a kernel's operations
//! for each byte. Memory sets the slope, and arithmetic the flat top. Both axes are logarithmic.

use super::facts::{Pace, intensity, peaks};
use super::{Row, Tone, paragraph, row};
use crate::engine::Profile;
use crate::run::units::rounded;
use crate::run::{KernelProfile, Peaks};

/// Powers of ten: the operations for each byte, and the share of the top.
const ACROSS: (f64, f64) = (-2.0, 3.0);
const LOWEST: f64 = -4.0;
const LABEL: usize = 6;

/// The operations for each byte at which the slope meets the top.
fn ridge(peaks: Peaks, kernel: &KernelProfile) -> f64 {
    let steps = kernel.steps();
    let is_double = steps.double_operations > steps.single_operations;
    (if is_double { peaks.double_operations } else { peaks.single_operations }) as f64
        / peaks.bytes as f64
}

/// With no time, a kernel stands on the roof itself, at the best that it could reach.
pub fn roofline(profile: &Profile, kernel: &KernelProfile, room: usize, height: usize) -> Vec<Row> {
    let Some(own) = intensity(kernel) else {
        let why = "A roofline needs a kernel that has both data and floating-point work.";
        return paragraph(why, Tone::Muted, room);
    };
    let card = peaks(profile);
    let peaks = card.unwrap_or(Peaks::H100);
    let ridge = ridge(peaks, kernel);
    let roof = |intensity: f64| (intensity / ridge).min(1.0);
    let reached = card
        .and(Pace::of(profile, kernel))
        .map(|it| it.operations_per_second / (ridge * peaks.bytes as f64));
    let (columns, last_row) = (room.saturating_sub(LABEL + 1).clamp(20, 61), height.max(5) - 1);
    let along = |place: f64| ACROSS.0 + (ACROSS.1 - ACROSS.0) * place / (columns - 1) as f64;
    let column_of = |intensity: f64| {
        let share = (intensity.log10() - ACROSS.0) / (ACROSS.1 - ACROSS.0);
        (share.clamp(0.0, 1.0) * (columns - 1) as f64).round() as usize
    };
    let depth = |share: f64| (share.log10() / LOWEST).clamp(0.0, 1.0) * last_row as f64;
    let mark = (depth(reached.unwrap_or(roof(own))).round() as usize, column_of(own));
    let cell = |line: usize, column: usize| {
        let depth = depth(roof(10f64.powf(along(column as f64))));
        match depth - line as f64 {
            _ if (line, column) == mark => {
                (if reached.is_some() { "●" } else { "○" }.to_owned(), Tone::Bad)
            }
            -0.5..-0.17 => ("¯".to_owned(), Tone::Plain),
            -0.17..0.17 => ("─".to_owned(), Tone::Plain),
            0.17..0.5 => ("_".to_owned(), Tone::Plain),
            _ => (" ".to_owned(), Tone::Plain),
        }
    };
    let draw = |line: usize| {
        let label = match line {
            0 => "100%",
            _ if line == last_row => "0.01%",
            _ if 2 * line == last_row => "1%",
            _ => "",
        };
        [(format!("{label:>5} │"), Tone::Muted)]
            .into_iter()
            .chain((0..columns).map(|column| cell(line, column)))
            .collect()
    };
    let mut ticks = " ".repeat(LABEL + 1);
    for tick in [0.01, 1.0, 10.0, 100.0] {
        ticks = format!("{ticks:width$}{tick}", width = LABEL + 1 + column_of(tick));
    }
    let best = match own < ridge {
        true => format!("Memory's bandwidth holds it to {}%", rounded(100.0 * roof(own))),
        false => "Memory's bandwidth would allow 100%".to_owned(),
    };
    let caption = match reached {
        Some(share) => format!(
            "● The kernel reaches {}% of this card's peak arithmetic. {best}.",
            rounded(100.0 * share)
        ),
        None => format!(
            "○ is the most that the kernel could reach of an H100's peak arithmetic, and no measurement. {best}."
        ),
    };
    let axis = [
        row(ticks, Tone::Muted),
        row(format!("{:LABEL$} operations for each byte", ""), Tone::Muted),
    ];
    (0..=last_row).map(draw).chain(axis).chain(paragraph(&caption, Tone::Plain, room)).collect()
}
