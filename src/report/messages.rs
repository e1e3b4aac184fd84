//! Findings and compiler errors, shown on the source as a compiler shows them.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::course::Course;
use crate::run::units::printable;
use crate::run::{CompilerMessage, Finding, Site, Source};
use crate::source::Program;

fn on_source(
    level: Level,
    id: Option<&str>,
    text: &str,
    site: Option<&Site>,
    program: &Program,
    notes: &[String],
) -> String {
    let mut title = level.primary_title(printable(text));
    if let Some(id) = id {
        title = title.id(id);
    }
    let mut group = Group::with_title(title);
    if let Some((site, (file, line))) =
        site.and_then(|site| Some((site, program.file_at(site).zip(program.line(site))?)))
    {
        let line = printable(line.trim_end());
        let code = line.len() - line.trim_start().len()..line.len();
        let snippet =
            Snippet::source(line).line_start(site.line as usize).path(printable(&file.name));
        group = group.element(snippet.annotation(AnnotationKind::Primary.span(code)));
    }
    let group = group.elements(notes.iter().map(|note| Level::NOTE.message(printable(note))));
    Renderer::styled().render(&[group]) + "\n\n"
}

pub fn finding(finding: &Finding, source: Source, program: &Program, course: &Course) -> String {
    let level = if finding.is_error() { Level::ERROR } else { Level::WARNING.with_name("advice") };
    let lesson = finding.lesson.as_deref().and_then(|id| course.find(id).ok());
    let lesson = lesson
        .map(|lesson| format!("{} ({}) teaches this: workbench run {0}", lesson.id(), lesson.name));
    let notes: Vec<_> = (source == Source::Sim)
        .then(|| "seen on the simulator".to_owned())
        .into_iter()
        .chain(lesson)
        .collect();
    on_source(
        level,
        Some(&finding.kind.to_string()),
        &finding.message,
        Some(&finding.site),
        program,
        &notes,
    )
}

pub fn compiler(messages: &[CompilerMessage], are_errors: bool, program: &Program) -> String {
    let level = if are_errors { Level::ERROR } else { Level::WARNING };
    messages
        .iter()
        .map(|message| {
            on_source(level.clone(), None, &message.text, message.site.as_ref(), program, &[])
        })
        .collect()
}
