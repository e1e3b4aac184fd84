//! A profile as plain text.

use unicode_width::UnicodeWidthStr;

use super::lanes::Picture;
use super::notes::{self, Entry, Stop};
use super::{Row, TERMS, Tone, facts, roofline, table};
use crate::course::Course;
use crate::engine::{Profile, Profiles};
use crate::report::text::{MUTED, PLAIN, STRONG, verdict_style, wrapped};
use crate::report::{messages, rows};
use crate::run::units::printable;
use crate::run::{AccessKind, KernelProfile};
use crate::source::Program;

/// The room for notes beside the code. A narrower page has them below it.
const NOTES_ROOM: usize = 76;
const LEAST_CODE_ROOM: usize = 50;
/// A kernel with less of the work gets no pictures.
const NOTABLE_SHARE: f64 = 0.2;
const PICTURE_ROWS: usize = 12;
const ROOFLINE_ROWS: usize = 9;

/// What the pictures are to show.
#[derive(Clone, Copy)]
struct Choice {
    line: Option<u32>,
    kind: Option<AccessKind>,
}

fn styled(row: &Row) -> String {
    let piece = |(text, tone): &(String, Tone)| {
        let style = match tone {
            Tone::Plain => PLAIN,
            Tone::Muted => MUTED,
            Tone::Strong => STRONG,
            Tone::Good | Tone::Bad => verdict_style(*tone == Tone::Good),
        };
        format!("{style}{}{style:#}", printable(text).replace('\n', " "))
    };
    row.iter().map(piece).collect()
}

fn indented(rows: &[Row]) -> String {
    rows.iter().map(|row| format!("  {}", styled(row)).trim_end().to_owned() + "\n").collect()
}

fn listing(kernel: &KernelProfile, program: &Program, width: usize) -> String {
    let (margin, mut text) = (notes::margin(kernel, program), String::new());
    let longest =
        kernel.lines.iter().map(|line| notes::code(program, &line.site, margin).width()).max();
    let room = width.saturating_sub(NOTES_ROOM + 8);
    let beside = longest
        .map(|longest| longest.min(room))
        .filter(|&code| code >= LEAST_CODE_ROOM || Some(code) == longest);
    for entry in notes::listing(kernel) {
        let (site, line) = match entry {
            Entry::Line(site, line) => (site, line),
            Entry::Gap => {
                text += &format!("{MUTED}    ⋮{MUTED:#}\n");
                continue;
            }
            Entry::Header(name) => {
                text += &format!("{MUTED}  in {}{MUTED:#}\n", printable(name));
                continue;
            }
        };
        let code = notes::code(program, &site, margin);
        let mut notes = line.map(|line| notes::notes(kernel, line)).unwrap_or_default().into_iter();
        let first = beside
            .filter(|&column| code.width() <= column)
            .and_then(|column| Some((column, notes.next()?)));
        let first =
            first.map(|(column, note)| " ".repeat(column + 2 - code.width()) + &styled(&note));
        text += &format!("{MUTED}{:>5}{MUTED:#} {code}{}\n", site.line, first.unwrap_or_default());
        let lead = " ".repeat(8 + beside.unwrap_or(code.len() - code.trim_start().len()));
        text.extend(notes.map(|note| format!("{lead}{}\n", styled(&note))));
    }
    text
}

/// Of the chosen line, or else of the worst.
fn picture(kernel: &KernelProfile, choice: Choice, room: usize) -> String {
    let is_chosen = |stop: &Stop| choice.line.is_none_or(|number| stop.line.site.line == number);
    let worst = notes::stops(kernel, choice.kind).filter(is_chosen).max_by_key(|stop| stop.rank);
    let Some(Stop { line, subject, .. }) = worst else { return String::new() };
    let rows = Picture::of(&subject, kernel.launch.grid, room).rows(room, PICTURE_ROWS);
    format!(
        "\n  {STRONG}One warp on {}{STRONG:#}\n{}",
        printable(&line.site.to_string()),
        indented(&rows)
    )
}

fn kernel(profile: &Profile, kernel: &KernelProfile, width: usize) -> String {
    let mut text = format!("\n{STRONG}{}{STRONG:#}", wrapped(&facts::title(kernel), "", width));
    for (label, fact) in facts::facts(profile, kernel) {
        text += &wrapped(&fact, &format!("  {label:<11}"), width);
    }
    text + "\n" + &listing(kernel, &profile.counted.program, width)
}

fn kernels(profile: &Profile, choice: Choice, width: usize) -> String {
    let mut text = String::new();
    for (place, (own, share)) in profile.by_weight().into_iter().enumerate() {
        let is_notable = place == 0 || share >= NOTABLE_SHARE;
        text += &kernel(profile, own, width);
        if is_notable || choice.line.is_some() {
            text += &picture(own, choice, width - 2);
        }
        if is_notable && facts::intensity(own).is_some() {
            let rows = roofline::roofline(profile, own, width - 2, ROOFLINE_ROWS);
            text += &format!("\n  {STRONG}Roofline{STRONG:#}\n{}", indented(&rows));
        }
    }
    text
}

pub fn table(profiles: &Profiles, width: usize) -> String {
    let sides: Vec<_> =
        profiles.sides.iter().map(|side| (&*side.counted.label, side.kernels())).collect();
    let kernels = || profiles.sides.iter().flat_map(Profile::kernels);
    if kernels().next().is_none() {
        return String::new();
    }
    let sampled =
        if kernels().any(KernelProfile::is_sampled) { ", and scaled up from a sample" } else { "" };
    format!(
        "\n{STRONG}Counts · simulated{sampled}{STRONG:#}\n{}",
        indented(&table::table(&sides, width - 2))
    )
}

/// `line` chooses the line of the pictures.
pub fn profiles(profiles: &Profiles, course: &Course, line: Option<u32>, width: usize) -> String {
    let mut text = String::new();
    for side in &profiles.sides {
        let counted = &side.counted;
        let settings = Some(rows::settings(&counted.run.settings)).filter(|it| !it.is_empty());
        let parts = [Some(counted.label.clone()), settings, Some(facts::origin(side))];
        let title = parts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
        text += &format!("{STRONG}{}{STRONG:#}", wrapped(&title, "", width));
        let opening = facts::caveats(side).into_iter().chain(facts::copies(side));
        text.extend(opening.map(|sentences| wrapped(&sentences, "  ", width)));
        text += &kernels(side, Choice { line, kind: notes::worst_kind(&profiles.sides[0]) }, width);
        let advice = counted.findings.iter().filter(|finding| finding.kind.is_about_speed());
        text += "\n";
        text.extend(advice.map(|finding| messages::finding(finding, counted, course)));
    }
    if profiles.sides.len() > 1 {
        text += table(profiles, width).trim_start();
        text += "\n";
    }
    let closing =
        [TERMS.to_owned()].into_iter().chain(profiles.note.as_ref().map(ToString::to_string));
    text + &closing
        .map(|it| format!("{MUTED}{}{MUTED:#}", wrapped(&it, "", width)))
        .collect::<String>()
}
