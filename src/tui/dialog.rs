//! Boxes over a screen: help, a text to read, and a lesson's experiments and settings.

use crossterm::event::KeyCode;
use ratatui::layout::Rect;

use super::app::Services;
use super::keys::{self, Action, Binding};
use super::paint::text::{
    Lines, blank, gap, hang, muted, pad, paragraph, plain, span, stack, titled,
};
use super::paint::{Canvas, prose, theme};
use super::panes::code;
use super::screens::Screen;
use crate::course::{Experiment, Lesson, Setting};
use crate::engine::{RunOptions, Sweep};
use crate::explain::glossary::Term;
use crate::run::units::count;
use crate::run::{Card, Settings, Source};

pub enum Dialog {
    Help(Vec<Binding>),
    Terms(Vec<Term>),
    /// A title, and Markdown.
    Text(&'static str, String),
    /// A title, and a program before and after.
    Diff(&'static str, [String; 2]),
    Settings(Box<SettingsForm>),
}

pub struct SettingsForm {
    lesson: Lesson,
    options: RunOptions,
    /// What the run on screen used.
    in_use: Settings,
    cursor: usize,
    typed: String,
}

/// What the form asks its screen to run.
pub enum Request {
    Run(RunOptions),
    Sweep(Sweep),
}

enum Row<'l> {
    Experiment(&'l Experiment),
    Setting(&'l Setting),
    Card,
    Source,
    Defaults,
}

impl Dialog {
    pub fn bindings(&self) -> Vec<Binding> {
        let mut bindings = match self {
            Self::Settings(_) => vec![
                keys::vertical("choose"),
                keys::typing("0-9", "value", ('0'..='9').chain([',', '-'])),
                keys::enter("run", Action::Choose),
                keys::letter('w', "sweep", Action::Sweep),
            ],
            _ => vec![
                keys::vertical("scroll"),
                Binding::new(
                    "",
                    "",
                    &[
                        KeyCode::Enter,
                        KeyCode::Char('?'),
                        KeyCode::Char('n'),
                        KeyCode::Char('d'),
                        KeyCode::Char('T'),
                    ]
                    .map(|key| (key, Action::Back)),
                )
                .quiet(),
            ],
        };
        bindings.extend(keys::paging().into_iter().chain([keys::back("close")]));
        bindings
    }

    /// The dialog has been taken from `services`, and puts itself back unless it closes.
    pub fn act(mut self, action: Action, screen: &mut dyn Screen, services: &mut Services) -> bool {
        let request = match &mut self {
            _ if action == Action::Back => {
                services.scroll = 0;
                return true;
            }
            Self::Settings(form) => {
                form.act(action).unwrap_or_else(|why| services.notice.replace(why).and(None))
            }
            _ => None,
        };
        match request {
            Some(request) => screen.request(request, services),
            None => services.dialog = Some(self),
        }
        false
    }

    pub fn draw(&self, canvas: &mut Canvas, screen: Rect) {
        let room = usize::from(screen.width - 6).min(if matches!(self, Self::Diff(..)) {
            100
        } else {
            76
        });
        let (title, lines) = match self {
            Self::Help(bindings) => {
                let row = |binding: &Binding| {
                    hang(
                        pad(vec![span(&binding.spelled, theme::HEADING)], 14),
                        vec![plain(binding.meaning)],
                        room,
                    )
                };
                let more = paragraph(
                    "h j k l work as arrows, the mouse clicks and scrolls, and Ctrl-C quits.",
                    theme::MUTED,
                    room,
                );
                ("Keys", bindings.iter().flat_map(row).chain([blank()]).chain(more).collect())
            }
            Self::Terms(terms) => {
                let defined =
                    terms.iter().map(|it| titled(it.term, prose::ticked(it.definition, room)));
                let more = prose::ticked("`workbench explain` prints the whole glossary.", room);
                ("Terms on this screen", stack(defined.chain([more])))
            }
            Self::Text(title, text) => (*title, prose::markdown(text, theme::PLAIN, room)),
            Self::Diff(title, [before, after]) => (*title, code::diff(before, after, room)),
            Self::Settings(form) => {
                let items = form.items(room);
                let area = canvas.dialog(
                    screen,
                    "Experiments",
                    room as u16,
                    items.iter().map(|item| item.1.len()).sum(),
                );
                return canvas.menu(area, items, form.cursor);
            }
        };
        let area = canvas.dialog(screen, title, room as u16, lines.len());
        canvas.scrolled(area, lines);
    }
}

fn after<T: PartialEq + Copy>(current: T, all: &[T]) -> T {
    all[all.iter().position(|&item| item == current).map_or(0, |index| (index + 1) % all.len())]
}

impl SettingsForm {
    pub fn new(lesson: &Lesson, options: &RunOptions, in_use: Settings) -> Self {
        Self {
            lesson: lesson.clone(),
            options: options.clone(),
            in_use,
            cursor: 0,
            typed: String::new(),
        }
    }

    fn rows(&self) -> Vec<Row<'_>> {
        let experiments = self.lesson.experiments.iter().map(Row::Experiment);
        experiments
            .chain(self.lesson.settings.iter().map(Row::Setting))
            .chain([Row::Card, Row::Source, Row::Defaults])
            .collect()
    }

    /// The error says what is wrong with the typed value.
    fn act(&mut self, action: Action) -> Result<Option<Request>, String> {
        let is_setting = |form: &Self| matches!(form.rows()[form.cursor], Row::Setting(_));
        match action {
            Action::Type(letter) if is_setting(self) && self.typed.len() < 60 => {
                self.typed.push(letter)
            }
            Action::Erase => drop(self.typed.pop()),
            Action::Choose | Action::Sweep => {
                return self.submit(action == Action::Sweep).map(Some);
            }
            Action::Pick(row) => {
                (self.cursor, self.typed) = (row, String::new());
                return (!is_setting(self)).then(|| self.submit(false)).transpose();
            }
            _ => {
                if let Some(cursor) = keys::moved(action, self.cursor, self.rows().len(), 5) {
                    (self.cursor, self.typed) = (cursor, String::new());
                }
            }
        }
        Ok(None)
    }

    fn submit(&self, sweeps: bool) -> Result<Request, String> {
        let mut options = self.options.clone();
        match self.rows()[self.cursor] {
            Row::Setting(setting) => {
                let sweep = match (self.typed.is_empty(), sweeps && !setting.sweep.is_empty()) {
                    (true, true) => {
                        Sweep { setting: setting.name.clone(), values: setting.sweep.clone() }
                    }
                    (true, false) => {
                        return Err("Type a value, or several with commas between to sweep them."
                            .to_owned());
                    }
                    _ => format!("{}={}", setting.name, self.typed).parse()?,
                };
                for &value in &sweep.values {
                    options.settings.insert(setting.name.clone(), value);
                    self.lesson.admits(&options.settings).map_err(|error| error.to_string())?;
                }
                if sweep.values.len() > 1 {
                    return Ok(Request::Sweep(sweep));
                }
            }
            _ if sweeps => return Err("Choose a setting to sweep.".to_owned()),
            Row::Experiment(experiment) => options = options.for_experiment(experiment),
            Row::Card => {
                options.card = after(options.card, &[None, Some(Card::Gtx280), Some(Card::Gtx480)])
            }
            Row::Source => {
                options.on = after(
                    options.on,
                    &[None, Some(Source::Sim), Some(Source::Recording), Some(Source::Gpu)],
                )
            }
            Row::Defaults => (options.settings, options.card) = (Settings::new(), None),
        }
        Ok(Request::Run(options))
    }

    fn items(&self, room: usize) -> Vec<(Option<usize>, Lines)> {
        let item = |(index, row): (usize, Row)| {
            let is_chosen = index == self.cursor;
            let (name, about) = match row {
                Row::Experiment(experiment) => (experiment.title.clone(), experiment.about.clone()),
                Row::Setting(Setting { name, about, min, max, sweep }) => {
                    let value = self
                        .options
                        .settings
                        .get(name)
                        .or(self.in_use.get(name))
                        .map_or(String::new(), i64::to_string);
                    let value = if is_chosen && !self.typed.is_empty() {
                        format!("{}▏", self.typed)
                    } else {
                        value
                    };
                    let values: Vec<_> = sweep.iter().map(i64::to_string).collect();
                    let sweep = if sweep.is_empty() {
                        String::new()
                    } else {
                        format!(" w sweeps {}.", values.join(", "))
                    };
                    (
                        format!("{name} = {value}"),
                        format!("{about}, from {} to {}.{sweep}", count(*min), count(*max)),
                    )
                }
                Row::Card => (
                    format!(
                        "Limits: {}",
                        self.options
                            .card
                            .map_or("the device's own".to_owned(), |card| card.to_string())
                    ),
                    "Enter tries the next card's.".to_owned(),
                ),
                Row::Source => {
                    let names =
                        |source| ["the GPU", "the simulator", "the recording"][source as usize];
                    (
                        format!("Run on: {}", self.options.on.map_or("the best at hand", names)),
                        "Enter tries the next place.".to_owned(),
                    )
                }
                Row::Defaults => ("Back to the defaults".to_owned(), String::new()),
            };
            let mut lines = hang(
                vec![plain(if is_chosen { "▸ " } else { "  " })],
                vec![span(name, if is_chosen { theme::SELECTED } else { theme::PLAIN })],
                room,
            );
            if is_chosen && !about.is_empty() {
                lines.extend(hang(vec![gap(4)], vec![muted(about)], room));
            }
            (Some(index), lines)
        };
        let mut items: Vec<_> = self.rows().into_iter().enumerate().map(item).collect();
        items.insert(
            self.lesson.experiments.len(),
            (None, vec![span("Settings", theme::HEADING).into()]),
        );
        items
    }
}
