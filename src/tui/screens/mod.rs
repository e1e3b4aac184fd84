//! The screens. Each keeps its own state, lists its keys, and draws itself.

mod attempt;
mod file;
mod home;
mod lesson;
mod present;
mod texts;

use ratatui::layout::Rect;

use super::Start;
use super::app::Services;
use super::dialog::Request;
use super::inspector::Inspector;
use super::keys::{Action, Binding};
use super::paint::Canvas;

pub trait Screen {
    /// In order of importance, ending with the way out.
    fn bindings(&self, services: &Services) -> Vec<Binding>;
    /// False leaves the action to scroll the page.
    fn act(&mut self, action: Action, services: &mut Services) -> bool;
    /// Takes in the news from background work.
    fn poll(&mut self, _services: &mut Services) {}
    fn request(&mut self, _request: Request, _services: &mut Services) {}
    fn draw(&self, canvas: &mut Canvas, area: Rect, services: &Services);
}

pub fn first(start: Start, services: &mut Services) -> Box<dyn Screen> {
    match start {
        Start::Course => Box::new(home::Home::new(services)),
        Start::Present(numbers) => Box::new(present::Presentation::new(&numbers, services)),
        Start::File { paths, flags } => Box::new(file::OpenFile::new(paths, flags, services)),
        Start::Steps(replayed, aims) => Box::new(Inspector::stepping(replayed, aims, services)),
    }
}
