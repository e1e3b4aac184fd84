//! How far a learner has come.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::course::Lesson;

/// The walk through a lesson, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    Story,
    Code,
    Predict,
    Run,
    Why,
    YourTurn,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// Where the learner stopped.
    pub last: Option<Place>,
    /// By name, which survives a renumbering of the course.
    lessons: BTreeMap<String, LessonProgress>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// The lesson's name.
    pub lesson: String,
    pub step: Step,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LessonProgress {
    /// The furthest step. `None` if the lesson was never opened.
    pub reached: Option<Step>,
    /// The chosen answer's place among the choices, from 0.
    pub prediction: Option<usize>,
    pub hints_seen: usize,
    pub saw_solution: bool,
    pub solved: bool,
}

/// Saved as a change, not as a state, so that one workbench never undoes another's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Visited(Step),
    Predicted(usize),
    SawHints(usize),
    SawSolution,
    Solved,
}

impl Progress {
    pub fn of(&self, lesson: &Lesson) -> LessonProgress {
        let saved = self.lessons.get(&lesson.name).copied().unwrap_or_default();
        // The lesson may have lost a choice since the prediction was saved.
        let prediction = saved.prediction.filter(|&choice| choice < lesson.predict.choices.len());
        LessonProgress { prediction, ..saved }
    }

    pub fn apply(&mut self, name: &str, change: Change) {
        let lesson = self.lessons.entry(name.to_owned()).or_default();
        match change {
            Change::Visited(step) => {
                lesson.reached = lesson.reached.max(Some(step));
                self.last = Some(Place { lesson: name.to_owned(), step });
            }
            Change::Predicted(choice) => lesson.prediction = Some(choice),
            Change::SawHints(count) => lesson.hints_seen = lesson.hints_seen.max(count),
            Change::SawSolution => lesson.saw_solution = true,
            Change::Solved => lesson.solved = true,
        }
    }
}
