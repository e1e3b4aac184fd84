//! The state of the whole interface, and what each input does to it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use crossterm::event::{
    Event as Input, KeyCode, KeyEventKind, KeyModifiers, MouseButton, MouseEventKind,
};
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::{Margin, Position, Rect};

use super::Start;
use super::dialog::Dialog;
use super::events::{Event, Saves};
use super::journal::Journal;
use super::keys::{self, Action, Binding};
use super::paint::text::{gap, muted, paragraph, span, width};
use super::paint::{Canvas, Drawn, take_bottom, theme};
use super::screens::{self, Screen};
use super::task::Jobs;
use crate::course::Course;
use crate::engine::{Engine, RunOptions};
use crate::explain::glossary;

const SMALLEST: (u16, u16) = (60, 18);

/// What a screen may use and ask for.
pub struct Services {
    pub jobs: Jobs,
    pub course: Arc<Course>,
    /// From the command line.
    pub options: RunOptions,
    pub journal: Journal,
    pub dialog: Option<Dialog>,
    /// Shown until the next key.
    pub notice: Option<String>,
    pub scroll: usize,
    pub drawn: Drawn,
    pub to_edit: Option<PathBuf>,
    pub next_screen: Option<Box<dyn Screen>>,
    pub next_cover: Option<Cover>,
    pub is_done: bool,
}

/// A screen can lie over another, which is as it was when the first closes.
pub enum Cover {
    Open(Box<dyn Screen>),
    Close,
}

impl Services {
    pub fn new(
        engine: Arc<Engine>,
        options: RunOptions,
        mut journal: Journal,
        events: Sender<Event>,
    ) -> Self {
        Self {
            course: engine.course().clone(),
            jobs: Jobs::new(engine, events),
            notice: journal.notice.take(),
            dialog: None,
            scroll: 0,
            drawn: Drawn::default(),
            to_edit: None,
            next_screen: None,
            next_cover: None,
            is_done: false,
            options,
            journal,
        }
    }

    pub fn watch_saves(&mut self) -> Option<Saves> {
        Saves::new(self.jobs.events.clone())
            .map_err(|error| self.notice = Some(format!("{error:#}")))
            .ok()
    }

    pub fn open(&mut self, dialog: Dialog) {
        (self.dialog, self.scroll) = (Some(dialog), 0);
    }
}

pub struct App {
    /// These are dropped first, which cancels their work before `services` waits for it.
    screen: Box<dyn Screen>,
    covered: Option<Box<dyn Screen>>,
    pub services: Services,
    /// Where the screen was last drawn.
    page: Rect,
}

impl App {
    pub fn new(mut services: Services, start: Start) -> Self {
        Self {
            screen: screens::first(start, &mut services),
            covered: None,
            services,
            page: Rect::ZERO,
        }
    }

    fn bindings(&self) -> Vec<Binding> {
        let mut bindings = match &self.services.dialog {
            Some(dialog) => return dialog.bindings(),
            None => self.screen.bindings(&self.services),
        };
        let way_out = bindings.pop();
        bindings.push(keys::letter('T', "terms", Action::Terms));
        bindings.push(keys::letter('?', "help", Action::Help));
        bindings.extend(way_out);
        bindings.extend(keys::paging());
        bindings
    }

    pub fn on_input(&mut self, input: Input) {
        let action = match input {
            Input::Key(key) if key.kind == KeyEventKind::Release => None,
            Input::Key(key) if key.modifiers.contains(KeyModifiers::CONTROL) => {
                (key.code == KeyCode::Char('c')).then_some(Action::Quit)
            }
            Input::Key(key) => self
                .bindings()
                .into_iter()
                .flat_map(|binding| binding.keys)
                .find(|bound| bound.0 == key.code)
                .map(|bound| bound.1),
            Input::Mouse(mouse) => match mouse.kind {
                MouseEventKind::ScrollUp => Some(Action::Up),
                MouseEventKind::ScrollDown => Some(Action::Down),
                MouseEventKind::Down(MouseButton::Left) => {
                    self.services.drawn.action_at(Position::new(mouse.column, mouse.row))
                }
                _ => None,
            },
            _ => None,
        };
        action.into_iter().for_each(|action| self.act(action));
    }

    pub fn act(&mut self, action: Action) {
        self.services.notice = None;
        let is_taken = match action {
            Action::Quit => {
                self.services.is_done = true;
                true
            }
            Action::Help => {
                self.services.open(Dialog::Help(self.bindings()));
                true
            }
            Action::Terms => {
                self.services.open(Dialog::Terms(glossary::used_in(&self.text_on_screen())));
                true
            }
            _ => match self.services.dialog.take() {
                Some(dialog) => dialog.act(action, &mut *self.screen, &mut self.services),
                None => self.screen.act(action, &mut self.services),
            },
        };
        let Services { scroll, drawn, next_screen, .. } = &mut self.services;
        if !is_taken {
            let page = drawn.page_step();
            *scroll =
                keys::moved(action, drawn.last_scroll.min(*scroll), drawn.last_scroll + 1, page)
                    .unwrap_or(*scroll);
        }
        if let Some(screen) = next_screen.take() {
            (self.screen, *scroll) = (screen, 0);
        }
        self.change_cover();
    }

    fn text_on_screen(&self) -> String {
        let mut buffer = Buffer::empty(self.page);
        let mut canvas = Canvas::new(&mut buffer, self.services.scroll);
        if !self.page.is_empty() {
            self.screen.draw(&mut canvas, self.page, &self.services);
        }
        let rows = buffer.content.chunks(usize::from(self.page.width).max(1));
        rows.flat_map(|row| row.iter().map(Cell::symbol).chain([" "])).collect()
    }

    fn change_cover(&mut self) {
        match self.services.next_cover.take() {
            None => return,
            Some(Cover::Open(cover)) => {
                self.covered = Some(std::mem::replace(&mut self.screen, cover))
            }
            Some(Cover::Close) => match self.covered.take() {
                Some(covered) => self.screen = covered,
                None => self.services.is_done = true,
            },
        }
        self.services.scroll = 0;
    }

    pub fn poll(&mut self) {
        self.services.journal.poll();
        self.services.notice = self.services.journal.notice.take().or(self.services.notice.take());
        self.covered.iter_mut().for_each(|covered| covered.poll(&mut self.services));
        self.screen.poll(&mut self.services);
    }

    pub fn draw(&mut self, buffer: &mut Buffer) {
        let (area, services) = (buffer.area, &self.services);
        let mut canvas =
            Canvas::new(buffer, if services.dialog.is_some() { 0 } else { services.scroll });
        if area.width < SMALLEST.0 || area.height < SMALLEST.1 {
            let message = format!(
                "This window is {}x{}. Make it at least {}x{}, or press Ctrl-C to quit.",
                area.width, area.height, SMALLEST.0, SMALLEST.1
            );
            return canvas.lines(area, paragraph(&message, theme::PLAIN, area.width.into()));
        }
        let [page, footer] = take_bottom(area, 1);
        let notice = paragraph(
            services.notice.as_deref().unwrap_or_default(),
            theme::CAUTION,
            usize::from(area.width) - 2,
        );
        let [page, notice_area] = take_bottom(page, notice.len().min(3));
        self.screen.draw(&mut canvas, page, services);
        canvas.lines(notice_area.inner(Margin::new(1, 0)), notice);
        if let Some(dialog) = &services.dialog {
            canvas.scroll = services.scroll;
            dialog.draw(&mut canvas, page);
        }
        draw_footer(&mut canvas, footer, self.bindings());
        (self.services.drawn, self.page) = (canvas.drawn, page);
    }
}

/// The last two, help and the way out, always have room.
fn draw_footer(canvas: &mut Canvas, area: Rect, bindings: Vec<Binding>) {
    let button = |binding: Binding| {
        let label = vec![
            gap(1),
            span(&binding.spelled, theme::HEADING),
            muted(format!(" {} ", binding.meaning)),
        ];
        let keys = binding.keys.iter().map(|key| key.1);
        (
            label,
            keys.clone()
                .find(|action| matches!(action, Action::Next | Action::Down | Action::Later))
                .unwrap_or(binding.keys[0].1),
        )
    };
    let mut buttons: Vec<_> =
        bindings.into_iter().filter(|binding| binding.in_footer).map(button).collect();
    while buttons.len() > 2
        && buttons.iter().map(|button| width(&button.0)).sum::<usize>() > area.width.into()
    {
        buttons.remove(buttons.len() - 3);
    }
    canvas.buttons(area, buttons);
}
