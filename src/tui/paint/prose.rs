//! Markdown as wrapped lines.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use ratatui::style::{Modifier, Style};

use super::highlight::highlight;
use super::text::{Lines, Spans, blank, gap, hang, muted, span, width};
use super::theme;

pub fn markdown(source: &str, style: Style, room: usize) -> Lines {
    let mut page = Page { room, styles: vec![style], ..Page::default() };
    Parser::new(source).for_each(|event| page.take(event));
    page.end_line();
    page.lines
}

/// Plain text in which only backticks mean anything, as in a finding.
pub fn ticked(text: &str, room: usize) -> Lines {
    let pieces = text.split('`').zip([theme::PLAIN, theme::TEAL].into_iter().cycle());
    hang(Vec::new(), pieces.map(|(piece, style)| span(piece, style)).collect(), room)
}

#[derive(Default)]
struct Page {
    room: usize,
    lines: Lines,
    /// What stands before the line being gathered: a bullet, or the space under one.
    lead: Spans,
    gathered: Spans,
    styles: Vec<Style>,
    /// The next number of each open list; `None` for bullets.
    lists: Vec<Option<u64>>,
    in_code: bool,
    /// A code block marked `text`.
    in_picture: bool,
}

impl Page {
    fn style(&self) -> Style {
        self.styles.last().copied().unwrap_or_default()
    }

    fn take(&mut self, event: Event) {
        match event {
            Event::Start(tag) => self.open(tag),
            Event::End(tag) => self.close(tag),
            Event::Text(picture) if self.in_picture => {
                let row = |row: &str| vec![gap(2), span(row, theme::TEAL)].into();
                self.lines.extend(picture.lines().map(row));
            }
            Event::Text(code) if self.in_code => {
                let rule = || vec![muted("│ ")];
                let lines = highlight(&code).into_iter();
                self.lines.extend(lines.flat_map(|line| hang(rule(), line, self.room)));
            }
            // `<<<blocks, threads>>>` outside backticks can parse as HTML.
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                self.gathered.push(span(text, self.style()));
            }
            Event::Code(code) => self.gathered.push(span(code, self.style().patch(theme::TEAL))),
            Event::SoftBreak => self.gathered.push(gap(1)),
            Event::HardBreak => self.end_line(),
            _ => {}
        }
    }

    fn open(&mut self, tag: Tag) {
        let mut style = self.style();
        match tag {
            Tag::Paragraph | Tag::HtmlBlock => self.start_block(),
            Tag::Heading { .. } => {
                self.start_block();
                style = theme::HEADING;
            }
            Tag::CodeBlock(kind) => {
                self.start_block();
                self.in_picture = kind == CodeBlockKind::Fenced("text".into());
                self.in_code = true;
            }
            Tag::List(first) => {
                self.start_block();
                self.lists.push(first);
            }
            Tag::Item => {
                self.end_line();
                let bullet = match self.lists.last_mut() {
                    Some(Some(next)) => format!("{}. ", std::mem::replace(next, *next + 1)),
                    _ => "• ".to_owned(),
                };
                self.lead = vec![gap(2 * self.lists.len().saturating_sub(1)), muted(bullet)];
            }
            Tag::Strong => style = theme::bold(style),
            Tag::Emphasis | Tag::BlockQuote(_) => style = style.add_modifier(Modifier::ITALIC),
            _ => {}
        }
        self.styles.push(style);
    }

    fn close(&mut self, tag: TagEnd) {
        self.styles.pop();
        match tag {
            TagEnd::CodeBlock => (self.in_code, self.in_picture) = (false, false),
            TagEnd::List(_) => {
                self.end_line();
                self.lists.pop();
                self.lead.clear();
            }
            _ => {}
        }
    }

    fn start_block(&mut self) {
        self.end_line();
        if !self.lines.is_empty() && self.lists.is_empty() {
            self.lines.push(blank());
        }
    }

    fn end_line(&mut self) {
        if !self.gathered.is_empty() {
            let under = vec![gap(width(&self.lead))];
            let lead = std::mem::replace(&mut self.lead, under);
            self.lines.extend(hang(lead, std::mem::take(&mut self.gathered), self.room));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paragraphs_lists_and_code_keep_their_shape() {
        let source =
            "One `two`\nthree.\n\n1. four five six\n2. k<<<a>>>\n\n```\nint i;\n```\n\u{1b}[2J";
        let lines = markdown(source, theme::PLAIN, 14);
        let lines: Vec<_> = lines.iter().map(ToString::to_string).collect();
        let list = ["1. four five", "   six", "2. k<<<a>>>"];
        assert_eq!(
            lines,
            [&["One two three.", ""][..], &list, &["", "│ int i;", "", "␛[2J"]].concat()
        );
    }
}
