//! The learner's progress, saved on a thread of its own so that no key waits for the disk.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;

use super::events::Event;
use crate::course::{Course, Lesson};
use crate::learner::{Change, Learner, Progress};

pub struct Journal {
    pub progress: Progress,
    pub notice: Option<String>,
    saver: Option<Saver>,
}

struct Saver {
    changes: Sender<(String, Change)>,
    saved: Receiver<(Progress, Option<String>)>,
    unanswered: usize,
    thread: JoinHandle<()>,
}

impl Journal {
    pub fn unsaved() -> Self {
        Self { progress: Progress::default(), notice: None, saver: None }
    }

    pub fn open(course: Arc<Course>, events: Sender<Event>) -> Self {
        let mut learner = Learner::open(&course);
        let (progress, notice) = (learner.progress().clone(), learner.take_notice());
        let ((changes, to_save), (answers, saved)) =
            (mpsc::channel::<(String, Change)>(), mpsc::channel());
        let thread = std::thread::spawn(move || {
            for (name, change) in to_save {
                course.find(&name).into_iter().for_each(|lesson| learner.record(lesson, change));
                let _ = answers
                    .send((learner.progress().clone(), learner.take_notice()))
                    .map(|()| events.send(Event::Wake));
            }
        });
        Self { progress, notice, saver: Some(Saver { changes, saved, unanswered: 0, thread }) }
    }

    pub fn record(&mut self, lesson: &Lesson, change: Change) {
        self.progress.apply(&lesson.name, change);
        if let Some(saver) = &mut self.saver {
            saver.unanswered += usize::from(saver.changes.send((lesson.id(), change)).is_ok());
        }
    }

    /// Takes in what was saved, other workbenches' changes included.
    pub fn poll(&mut self) {
        let Some(saver) = &mut self.saver else { return };
        for (progress, notice) in saver.saved.try_iter() {
            saver.unanswered -= 1;
            self.notice = notice.or(self.notice.take());
            if saver.unanswered == 0 {
                self.progress = progress;
            }
        }
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        if let Some(Saver { changes, thread, .. }) = self.saver.take() {
            drop(changes);
            let _ = thread.join();
        }
    }
}
