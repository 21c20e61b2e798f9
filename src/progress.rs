//! Reports of progress, from long work to its caller.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

/// Receives progress. `()` ignores it.
pub trait Progress: Sync {
    /// `done` of `total` steps of `task` are finished.
    fn update(&self, task: &str, done: usize, total: usize);

    /// `task` will take at least `duration` in all, though none of its steps may have ended yet.
    fn will_be_long(&self, _task: &str, _duration: Duration) {}

    /// No step of `task` has ended after `duration`, and none tells how far it has come.
    fn is_slow_to_start(&self, _task: &str, _duration: Duration) {}
}

impl Progress for () {
    fn update(&self, _: &str, _: usize, _: usize) {}
}

/// Counts steps that several threads finish.
pub(crate) struct Tally<'a> {
    progress: &'a dyn Progress,
    task: &'a str,
    steps: AtomicUsize,
    done: AtomicUsize,
    total: usize,
}

impl<'a> Tally<'a> {
    /// `total` is the weight of all steps together.
    pub fn new(progress: &'a dyn Progress, task: &'a str, total: usize) -> Self {
        progress.update(task, 0, total);
        Self { progress, task, steps: AtomicUsize::new(0), done: AtomicUsize::new(0), total }
    }

    pub fn step(&self) {
        self.step_by(1);
    }

    pub fn step_by(&self, weight: usize) {
        let done = self.done.fetch_add(weight, Ordering::Relaxed) + weight;
        // The threads' first steps end together, so the first alone would suggest far too slow a pace.
        if self.steps.fetch_add(1, Ordering::Relaxed) + 1 >= rayon::current_num_threads() || done == self.total {
            self.progress.update(self.task, done, self.total);
        }
    }
}
