//! Work in the background, where the latest request wins.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;

use super::events::Event;
use crate::engine::{Control, Engine, EngineError, Progress};
use crate::run::units::count;

pub struct Jobs {
    pub engine: Arc<Engine>,
    pub events: Sender<Event>,
    threads: Vec<JoinHandle<()>>,
}

impl Jobs {
    pub fn new(engine: Arc<Engine>, events: Sender<Event>) -> Self {
        Self { engine, events, threads: Vec::new() }
    }

    pub fn spawn(&mut self, work: impl FnOnce(&Engine) + Send + 'static) {
        self.threads.retain(|thread| !thread.is_finished());
        let engine = self.engine.clone();
        self.threads.push(std::thread::spawn(move || work(&engine)));
    }
}

/// Cancelled work is waited for, so that it leaves no process or file behind.
impl Drop for Jobs {
    fn drop(&mut self) {
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}

enum News<T> {
    Progress(Progress),
    Done(Result<T, EngineError>),
}

struct Running<T> {
    control: Control,
    news: Receiver<News<T>>,
    status: String,
}

impl<T> Drop for Running<T> {
    fn drop(&mut self) {
        self.control.cancel();
    }
}

/// The latest result stays until the next one comes.
pub struct Task<T> {
    pub result: Option<Result<T, EngineError>>,
    running: Option<Running<T>>,
}

impl<T> Default for Task<T> {
    fn default() -> Self {
        Self { result: None, running: None }
    }
}

impl<T: Send + 'static> Task<T> {
    pub fn start(
        &mut self,
        jobs: &mut Jobs,
        work: impl FnOnce(&Engine, &Control) -> Result<T, EngineError> + Send + 'static,
    ) {
        let ((sender, news), events) = (mpsc::channel(), jobs.events.clone());
        let tell = move |news| drop(sender.send(news).map(|()| events.send(Event::Wake)));
        let tell_progress = tell.clone();
        let control =
            Control::with_progress(move |progress| tell_progress(News::Progress(progress)));
        self.running =
            Some(Running { control: control.clone(), news, status: "starting".to_owned() });
        jobs.spawn(move |engine| tell(News::Done(work(engine, &control))));
    }

    /// Tells whether a result has just come.
    pub fn poll(&mut self) -> bool {
        while let Some(running) = &mut self.running
            && let Ok(news) = running.news.try_recv()
        {
            running.status = match news {
                News::Progress(Progress::Compiling) => "compiling".to_owned(),
                News::Progress(Progress::Fetching(fetching)) => {
                    format!("{}%: {}", fetching.percent, fetching.notice)
                }
                News::Progress(Progress::LikelyErrors { program, errors }) => {
                    self.result = Some(Err(EngineError::Compile { program, errors }));
                    "nvcc is checking these errors".to_owned()
                }
                News::Progress(Progress::Running { label, activity }) => match activity.percent {
                    0 => format!("running {label}, {} calls", count(activity.calls)),
                    percent => format!("simulating {label}, {percent}% of a launch"),
                },
                News::Progress(Progress::Ran) => continue,
                News::Done(result) => {
                    (self.result, self.running) = (Some(result), None);
                    return true;
                }
            };
        }
        false
    }

    pub fn cancel(&mut self) {
        if self.running.take().is_some() {
            self.result.get_or_insert(Err(EngineError::Cancelled));
        }
    }

    pub fn status(&self) -> Option<&str> {
        self.running.as_ref().map(|running| &*running.status)
    }

    pub fn value(&self) -> Option<&T> {
        self.result.as_ref()?.as_ref().ok()
    }

    pub fn is_untried(&self) -> bool {
        self.result.is_none() && self.running.is_none()
    }
}
