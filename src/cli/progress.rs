//! Tells on standard error how slow work is going. Only a terminal gets the bar.

use std::sync::{Mutex, PoisonError};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::output::tell;
use crate::engine::Progress;
use crate::toolkit::Fetching;

#[derive(Default)]
struct Display {
    bar: Option<ProgressBar>,
    /// The fetch that has been announced.
    notice: String,
}

impl Display {
    fn show(&mut self, what: &'static str, percent: u64) {
        let bar = self.bar.get_or_insert_with(|| {
            let style =
                ProgressStyle::with_template("{msg} {bar:40} {pos}%").expect("a valid template");
            ProgressBar::new(100).with_style(style).with_finish(ProgressFinish::AndClear)
        });
        bar.set_message(what);
        bar.set_position(percent);
    }
}

pub fn shown() -> impl Fn(Progress) + Send + Sync {
    let display = Mutex::<Display>::default();
    move |progress| {
        let mut display = display.lock().unwrap_or_else(PoisonError::into_inner);
        match progress {
            Progress::Fetching(Fetching { notice, percent: percent @ ..100 }) => {
                if display.notice != notice {
                    tell(&notice);
                    display.notice = notice;
                }
                display.show("Fetching", percent);
            }
            Progress::Running { activity, .. } if activity.percent > 0 => {
                display.show("Simulating a launch", activity.percent)
            }
            _ => display.bar = None,
        }
    }
}
