//! A run's calls, results, output and findings, as lines.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::symbols::Marker;

use super::title;
use crate::diagnose::Finding;
use crate::engine::Comparison;
use crate::report::rows::{self, CallRow, Mark};
use crate::report::{pictures, words};
use crate::run::units::count;
use crate::run::{Check, Run, Verdict};
use crate::tui::paint::chart::{Scale, Series, chart};
use crate::tui::paint::text::{
    Lines, blank, gap, hang, indent, muted, paragraph, plain, span, spread, stack, titled,
};
use crate::tui::paint::{prose, theme};

/// Of a longer output, the start and the end are shown.
const OUTPUT_LINES: usize = 1000;
const OUTPUT_COLUMNS: usize = 500;

pub fn calls(run: &Run, rows: Vec<CallRow>, room: usize) -> Lines {
    let ending = rows::ending(run)
        .into_iter()
        .flat_map(|ending| hang(vec![theme::mark(false)], vec![span(ending, theme::BAD)], room));
    call_lines(rows, room).into_iter().chain(ending).collect()
}

pub fn call_lines(rows: Vec<CallRow>, room: usize) -> Lines {
    let mut lines = Lines::new();
    for row in rows {
        let is_good = row.mark == Mark::Good;
        let style = if !is_good {
            theme::bold(theme::BAD)
        } else if row.routine {
            theme::MUTED
        } else {
            theme::PLAIN
        };
        let time = row.time.filter(|_| room >= 50).map(|time| muted(format!("{time}  ")));
        let right = time.into_iter().chain([span(row.code, theme::verdict(is_good))]).collect();
        lines.push(spread(
            vec![muted(format!("{:>2} ", row.site.line)), span(row.what, style)],
            right,
            room,
        ));
        lines.extend(
            row.detail
                .into_iter()
                .flat_map(|detail| hang(vec![gap(3)], vec![span(detail, theme::BAD)], room)),
        );
    }
    lines
}

pub fn all_calls(run: &Run, room: usize) -> Lines {
    let warnings = run
        .warnings
        .iter()
        .flat_map(|warning| paragraph(&rows::message(warning), theme::CAUTION, room));
    stack([calls(run, rows::calls(run), room), titled("Compiler", warnings.collect())])
}

pub fn verdict_style(verdict: Verdict) -> Style {
    [theme::GOOD, theme::BAD, theme::VIOLET, theme::CAUTION][verdict as usize]
}

fn one_check(
    check: &Check,
    row: rows::CheckRow,
    room: usize,
    map_rows: usize,
    detail_rows: usize,
) -> Lines {
    let is_right = row.mark == Mark::Good;
    let mut lines = hang(
        vec![theme::mark(is_right)],
        vec![span(row.name, theme::STRONG), gap(2), span(row.verdict, theme::verdict(is_right))],
        room,
    );
    let letter = |&verdict: &Verdict| {
        span(pictures::verdict_letter(verdict).to_string(), verdict_style(verdict))
    };
    let map = pictures::result_map(check, if check.total > 1 { room * map_rows } else { 0 });
    lines.extend(map.chunks(room.max(1)).map(|cells| cells.iter().map(letter).collect()));
    // A single value has no map, so its sample takes that row.
    let detail_rows = detail_rows.max(usize::from(check.total == 1 && map_rows > 0));
    let details = row
        .detail
        .filter(|_| detail_rows > 1)
        .map(muted)
        .into_iter()
        .chain(row.samples.into_iter().map(plain));
    lines.extend(details.take(detail_rows).map(Into::into));
    lines
}

pub fn checks(run: &Run, room: usize, map_rows: usize, detail_rows: usize) -> Lines {
    run.checks
        .iter()
        .zip(rows::checks(run))
        .flat_map(|(check, row)| one_check(check, row, room, map_rows, detail_rows))
        .collect()
}

/// Each check with its map, and got against want.
pub fn results(run: &Run, area: Rect) -> Lines {
    let room = usize::from(area.width);
    let picture = |check: &Check| {
        // Garbage would flatten all the rest, so it is drawn at the edge.
        let wants = check.samples.iter().map(|sample| sample.want.0);
        let (low, high) =
            wants.fold((f64::MAX, f64::MIN), |(low, high), want| (low.min(want), high.max(want)));
        let margin = (high - low).max(high.abs()).max(low.abs());
        let series = |value: fn(&crate::run::Sample) -> f64, style, marker| Series {
            points: check
                .samples
                .iter()
                .filter(|sample| !value(sample).is_nan())
                .map(|sample| {
                    (sample.index as f64, value(sample).max(low - margin).min(high + margin))
                })
                .collect(),
            joined: false,
            style,
            marker,
        };
        let both = [
            series(|sample| sample.want.0, theme::MUTED, Marker::Dot),
            series(|sample| sample.got.0, theme::verdict(check.wrong == 0), Marker::Custom('×')),
        ];
        let points = || both.iter().flat_map(|series| &series.points);
        let (x, y) = (
            Scale::covering(points().map(|at| at.0), false),
            Scale::covering(points().map(|at| at.1), false),
        );
        let legend = paragraph("× got (far-off ones at the edge)  • want", theme::MUTED, room);
        [legend, chart(&both, x, y, room, usize::from(area.height).saturating_sub(10).clamp(7, 20))]
            .concat()
    };
    let whole = |(check, row): (&Check, _)| {
        [
            one_check(check, row, room, 2, 4),
            if check.total > 1 { picture(check) } else { Lines::new() },
        ]
        .concat()
    };
    let figures = run
        .reports
        .iter()
        .flat_map(|report| paragraph(&rows::figure(report), theme::PLAIN, room))
        .collect();
    let legend = paragraph(
        if run.checks.is_empty() { "The program checked no result." } else { pictures::MAP_LEGEND },
        theme::MUTED,
        room,
    );
    stack(run.checks.iter().zip(rows::checks(run)).take(20).map(whole).chain([figures, legend]))
}

pub fn output(run: &Run, room: usize) -> Lines {
    let stream = |text: &str, style| {
        let line = |line: &str| {
            hang(
                vec![],
                vec![span(line.chars().take(OUTPUT_COLUMNS).collect::<String>(), style)],
                room,
            )
        };
        let mut rest = text.lines();
        let head: Lines = rest.by_ref().take(OUTPUT_LINES / 2).flat_map(line).collect();
        let tail: Vec<_> = rest.by_ref().rev().take(OUTPUT_LINES / 2).collect();
        let cut = rest.next().map(|_| {
            muted(format!("… of {} bytes, the middle is left out", count(text.len() as u64))).into()
        });
        head.into_iter().chain(cut).chain(tail.into_iter().rev().flat_map(line)).collect::<Lines>()
    };
    match [stream(&run.stdout, theme::PLAIN), stream(&run.stderr, theme::CAUTION)].concat() {
        lines if lines.is_empty() => vec![muted("It printed nothing.").into()],
        lines => lines,
    }
}

pub fn finding(finding: &Finding, run: &Run, room: usize) -> Lines {
    let mark = if finding.is_error() {
        theme::mark(false)
    } else {
        span("! ", theme::bold(theme::CAUTION))
    };
    indent(vec![mark], prose::ticked(&words::labelled(finding, run), room.saturating_sub(2)))
}

/// The findings of each comparison under its heading, as a menu that numbers them all in order.
pub fn findings(
    comparisons: &[(&str, &Comparison)],
    chosen: usize,
    room: usize,
) -> Vec<(Option<usize>, Lines)> {
    let (mut items, mut numbers) = (Vec::new(), 0..);
    for (heading, comparison) in comparisons {
        items.extend(
            (!heading.is_empty()).then(|| (None, vec![span(heading, theme::HEADING).into()])),
        );
        for side in &comparison.outcomes {
            items.push((None, vec![title(side).into()]));
            for (found, number) in side.findings.iter().zip(&mut numbers) {
                let lesson =
                    found.lesson.as_ref().map_or(String::new(), |id| format!(", taught in {id}"));
                let line = side.program.line(&found.site).map_or("", str::trim);
                let about = format!("{}, {}{lesson}", found.site, found.kind);
                let lead = if number == chosen { span("▸ ", theme::HEADING) } else { gap(2) };
                let lines = [
                    finding(found, &side.run, room),
                    hang(vec![muted("  │ ")], vec![plain(line)], room),
                    hang(vec![lead], vec![muted(about)], room),
                ];
                items.extend([(Some(number), lines.concat()), (None, vec![blank()])]);
            }
            items.extend(
                side.findings
                    .is_empty()
                    .then(|| (None, vec![muted("No finding.").into(), blank()])),
            );
        }
        items.extend(comparison.note.iter().map(|note| {
            (None, stack([paragraph(&note.to_string(), theme::MUTED, room), vec![blank()]]))
        }));
    }
    items
}
