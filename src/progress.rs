//! How long work tells its caller how far it has come.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Receives progress. `()` ignores it.
pub trait Progress: Sync {
    /// `done` of `total` steps of `task` are finished.
    fn update(&self, task: &str, done: usize, total: usize);
}

impl Progress for () {
    fn update(&self, _: &str, _: usize, _: usize) {}
}

/// Counts steps that several threads finish.
pub(crate) struct Tally<'a> {
    progress: &'a dyn Progress,
    task: &'a str,
    done: AtomicUsize,
    total: usize,
}

impl<'a> Tally<'a> {
    pub fn new(progress: &'a dyn Progress, task: &'a str, total: usize) -> Self {
        Self { progress, task, done: AtomicUsize::new(0), total }
    }

    pub fn step(&self) {
        self.progress.update(self.task, self.done.fetch_add(1, Ordering::Relaxed) + 1, self.total);
    }
}
