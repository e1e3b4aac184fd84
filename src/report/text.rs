//! Comparisons as text in columns. The colours are dropped on the way out where they do not belong.

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::pictures::{self, Fitted};
use super::rows::{self, Mark, Standing};
use super::words;
use crate::engine::{Comparison, Outcome, Sweep};
use crate::run::units::{count, printable};

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = PLAIN.bold();
pub const MUTED: Style = PLAIN.dimmed();
const OUTPUT_LINES: usize = 12;
const MAP_ROWS: usize = 16;
const MAPS_SHOWN: usize = 3;

/// Printable text, and its style.
type Lines = Vec<(String, Style)>;

pub fn verdict_style(ok: bool) -> Style {
    if ok { AnsiColor::Green.on_default() } else { AnsiColor::Red.on_default() }
}

pub fn standing_style(standing: Standing) -> Style {
    if standing == Standing::Unproven { PLAIN } else { verdict_style(standing == Standing::Right) }
}

pub fn wrapped(text: &str, indent: &str, room: usize) -> String {
    let hang = " ".repeat(indent.width());
    let options = textwrap::Options::new(room)
        .initial_indent(indent)
        .subsequent_indent(&hang)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(&printable(text), options) + "\n"
}

fn hung(text: &str, indent: &str, style: Style, room: usize) -> Lines {
    wrapped(text, indent, room).lines().map(|line| (line.to_owned(), style)).collect()
}

/// Text under the sign of its verdict.
fn marked(text: &str, outcome: &Outcome, emphasis: fn(Style) -> Style, room: usize) -> Lines {
    let standing = Standing::of(outcome);
    hung(text, &format!("{} ", standing.sign()), emphasis(standing_style(standing)), room)
}

fn side_by_side(columns: &[Lines], room: usize) -> String {
    let row = |index: usize| {
        let cells = columns.iter().map(|lines| match lines.get(index) {
            Some((text, style)) => {
                format!("{style}{text}{style:#}{}", " ".repeat(room.saturating_sub(text.width())))
            }
            None => " ".repeat(room),
        });
        cells.collect::<Vec<_>>().join(" │ ").trim_end().to_owned() + "\n"
    };
    (0..columns.iter().map(Vec::len).max().unwrap_or(0)).map(row).collect()
}

fn column_room(columns: usize, width: usize) -> usize {
    ((width + 3) / columns.max(1)).saturating_sub(3).clamp(30, 76)
}

fn calls(outcome: &Outcome, room: usize) -> Lines {
    let mut lines = Lines::new();
    for row in rows::calls(&outcome.run) {
        let style = if row.mark != Mark::Good {
            verdict_style(false)
        } else if row.routine {
            MUTED
        } else {
            PLAIN
        };
        let left = room - row.code.width() - 1;
        let mut what = hung(&row.what, &format!("{:>3} ", row.site.line), style, left);
        let gap = " ".repeat(left.saturating_sub(what[0].0.width()));
        what[0].0 += &format!("{gap} {}", row.code);
        lines.extend(what);
        lines.extend(row.detail.iter().flat_map(|detail| hung(detail, "    ", style, room)));
    }
    lines.extend(
        rows::ending(&outcome.run)
            .iter()
            .flat_map(|ending| hung(ending, "  ✗ ", verdict_style(false), room)),
    );
    lines
}

fn warnings(outcome: &Outcome, room: usize) -> Lines {
    outcome
        .run
        .warnings
        .iter()
        .flat_map(|warning| hung(&rows::message(warning), "", PLAIN, room))
        .collect()
}

fn output(outcome: &Outcome, room: usize) -> Lines {
    let all = || outcome.run.stdout.lines().chain(outcome.run.stderr.lines());
    let shown = all()
        .take(OUTPUT_LINES)
        .flat_map(|line| hung(&line.chars().take(400).collect::<String>(), "", PLAIN, room));
    let rest = all().count().checked_sub(OUTPUT_LINES).filter(|&rest| rest > 0);
    shown
        .chain(rest.map(|rest| (format!("… {} more; see --json", count(rest as u64)), MUTED)))
        .collect()
}

fn results(outcome: &Outcome, room: usize) -> Lines {
    let mut lines = Lines::new();
    for (row, check) in rows::checks(&outcome.run).into_iter().zip(&outcome.run.checks) {
        let style = verdict_style(row.mark == Mark::Good);
        lines.extend(hung(
            &format!("{}  {}", row.name, row.verdict),
            &format!("{} ", row.mark.sign()),
            style,
            room,
        ));
        lines.extend((check.total > 1).then(|| {
            (
                pictures::result_map(check, room)
                    .into_iter()
                    .map(pictures::verdict_letter)
                    .collect(),
                style,
            )
        }));
        lines.extend(
            row.detail.iter().chain(&row.samples).flat_map(|text| hung(text, "  ", PLAIN, room)),
        );
    }
    lines.extend(
        outcome.run.reports.iter().flat_map(|report| hung(&rows::figure(report), "", PLAIN, room)),
    );
    lines
}

fn times(outcome: &Outcome, _: usize) -> Lines {
    rows::times(&outcome.run)
        .into_iter()
        .map(|row| (format!("{:<8}{}", row.name, row.text), PLAIN))
        .collect()
}

fn heading(outcome: &Outcome, room: usize) -> Lines {
    marked(&outcome.label, outcome, Style::bold, room)
}

fn rule(title: &str, columns: usize, room: usize) -> String {
    let cell = format!("─ {title} {}", "─".repeat(room.saturating_sub(title.width() + 3)));
    format!("{MUTED}{}{MUTED:#}\n", vec![cell; columns].join("─┼─"))
}

fn preamble(title: &str, comparison: &Comparison, width: usize) -> String {
    let origin =
        comparison.outcomes.first().map(|outcome| outcome.run.origin()).unwrap_or_default();
    let note = comparison.note.as_ref().map_or(String::new(), |note| printable(&note.to_string()));
    format!(
        "{STRONG}{}{STRONG:#}{}\n",
        wrapped(&format!("{title} · {origin}"), "", width),
        if note.is_empty() { note } else { note + "\n" }
    )
}

pub fn comparison(title: &str, comparison: &Comparison, width: usize) -> String {
    type Section = fn(&Outcome, usize) -> Lines;
    let outcomes = &comparison.outcomes;
    let room = column_room(outcomes.len(), width);
    let of = |section: Section| {
        outcomes.iter().map(|outcome| section(outcome, room)).collect::<Vec<_>>()
    };
    let mut text = preamble(title, comparison, width) + &side_by_side(&of(heading), room);
    text += &side_by_side(
        &of(|outcome, room| {
            if outcome.run.settings.is_empty() {
                Lines::new()
            } else {
                hung(&rows::settings(&outcome.run.settings), "", MUTED, room)
            }
        }),
        room,
    );
    let sections: [(&str, Section); 5] = [
        ("Calls", calls),
        ("Compiler", warnings),
        ("Output", output),
        ("Result", results),
        ("Time", times),
    ];
    for (title, columns) in sections.map(|(title, section)| (title, of(section))) {
        if columns.iter().any(|lines| !lines.is_empty()) {
            text += &(rule(title, columns.len(), room) + &side_by_side(&columns, room));
        }
    }
    for outcome in outcomes {
        for finding in &outcome.findings {
            let severity = if finding.is_error() { "error" } else { "advice" };
            text += &format!(
                "\n{STRONG}{}, {}: {severity} [{}]{STRONG:#}\n",
                printable(&outcome.label),
                printable(&finding.site.to_string()),
                finding.kind
            );
            text += &wrapped(&words::labelled(finding, &outcome.run), "  ", width);
        }
    }
    if let Some(caveat) = outcomes.iter().find_map(|outcome| Standing::of(outcome).caveat()) {
        text += &format!("\n{}", wrapped(caveat, "", width));
    }
    text
}

pub fn sweep(title: &str, sweep: &Sweep, comparisons: &[Comparison], width: usize) -> String {
    let room = column_room(comparisons[0].outcomes.len(), width.saturating_sub(14));
    let row = |first: String, cells: Vec<Lines>| {
        let leads = std::iter::once(first).chain(std::iter::repeat(String::new()));
        leads
            .zip(side_by_side(&cells, room).lines())
            .map(|(lead, line)| format!("{lead:>12}  {line}\n"))
            .collect::<String>()
    };
    let labels = comparisons[0]
        .outcomes
        .iter()
        .map(|outcome| hung(&outcome.label, "", STRONG, room))
        .collect();
    let mut text =
        preamble(title, &comparisons[0], width) + &row(printable(&sweep.setting), labels);
    let time_of = rows::telling_time(comparisons.iter().flat_map(|it| &it.outcomes));
    for (&value, comparison) in sweep.values.iter().zip(comparisons) {
        let cell =
            |outcome: &Outcome| marked(&rows::gist(outcome, time_of), outcome, |style| style, room);
        text += &row(count(value), comparison.outcomes.iter().map(cell).collect());
    }
    text
}

/// `about` is the array that is to come first.
pub fn thread_maps(comparison: &Comparison, about: Option<&str>, width: usize) -> String {
    let (outcomes, room) = (&comparison.outcomes, column_room(comparison.outcomes.len(), width));
    let mut text = format!(
        "\n{STRONG}Threads (down) against elements (across) · simulated{STRONG:#}\n{}",
        wrapped(pictures::THREADS_LEGEND, "", width)
    );
    let Some(lead) = outcomes.iter().find(|outcome| !outcome.run.thread_maps.is_empty()) else {
        return text + "No kernel touched any memory.\n";
    };
    for map in pictures::ranked(&lead.run.thread_maps, about).into_iter().take(MAPS_SHOWN) {
        let column = |outcome: &Outcome| {
            let Some(map) = pictures::counterpart(map, &outcome.run.thread_maps) else {
                return hung("no kernel touched it", "", MUTED, room);
            };
            let fitted = Fitted::new(map, MAP_ROWS, room - 8);
            let mut lines =
                hung(&format!("{}: {}", outcome.label, fitted.title()), "", STRONG, room);
            lines.extend(hung(
                &format!("elements {}", pictures::span(&fitted.elements(0..fitted.columns))),
                "        ",
                MUTED,
                room,
            ));
            let letters = |row| {
                (0..fitted.columns)
                    .map(|column| pictures::touch_letter(fitted.touch(row, column)))
                    .collect::<String>()
            };
            lines.extend((0..fitted.rows).map(|row| {
                (format!("{:>7} {}", fitted.threads(row..row + 1).start, letters(row)), PLAIN)
            }));
            lines
        };
        text +=
            &format!("\n{}", side_by_side(&outcomes.iter().map(column).collect::<Vec<_>>(), room));
    }
    text
}
