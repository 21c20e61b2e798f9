//! Results go to standard output. Notes and progress go to standard error.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::{Error, Progress, Result};

/// A reader that stops early, as `head` does, is no failure.
pub fn print_lines(lines: impl IntoIterator<Item: Display>) -> Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match lines.into_iter().try_for_each(|line| writeln!(out, "{line}")).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::Failure(format!("cannot write the output: {cause}")))
        }
        _ => Ok(()),
    }
}

pub fn print_json(records: &[impl Serialize]) -> Result<()> {
    print_lines(records.iter().map(|record| serde_json::to_string(record).expect("records have text for keys")))
}

pub fn note(text: impl Display) {
    // There is nowhere left to report a failure to.
    writeln!(io::stderr(), "{text}").ok();
}

/// Shows on a terminal only, and clears itself when dropped. Anywhere, it says when the work will take over a minute.
pub struct Bar(pub ProgressBar, Instant, Mutex<Pace>);

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{msg:18} {wide_bar} {percent:>3}% {elapsed:>4}, ETA {eta:>3}")
            .expect("the template is valid");
        let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        Self(bar, Instant::now(), Mutex::default())
    }
}

impl Progress for Bar {
    fn update(&self, task: &str, done: usize, total: usize) {
        let (Self(bar, start, _), mut pace) = (self, self.2.lock().expect("no update panics"));
        if pace.restart_if_new(start.elapsed(), task, done, total) {
            bar.set_length(total as u64);
            bar.set_message(task.to_string());
            bar.set_position(done as u64);
            bar.reset_eta();
        }
        bar.set_position(done as u64);
        if let Some(left) = pace.wait_to_announce(start.elapsed(), done) {
            let left = HumanDuration(left);
            bar.suspend(|| {
                note(format_args!("This is a long run: at its pace so far, {task} will take about {left} more."))
            });
        }
    }

    fn will_be_long(&self, task: &str, duration: Duration) {
        if !self.2.lock().expect("no update panics").is_announced {
            let duration = HumanDuration(duration);
            self.0.suspend(|| note(format_args!("This is a long run: {task} will take {duration} or more in all.")));
        }
    }

    fn is_slow_to_start(&self, task: &str, duration: Duration) {
        let duration = HumanDuration(duration);
        self.0.suspend(|| {
            note(format_args!("This may be a long run: after {duration} of {task}, nothing has finished."))
        });
    }
}

/// How fast the current task goes. Times count from the start of the first.
#[derive(Default)]
struct Pace {
    task: String,
    total: usize,
    /// The time and the steps done at the task's first update.
    first: (Duration, usize),
    is_announced: bool,
    is_any_announced: bool,
}

impl Pace {
    const LONG: Duration = Duration::from_secs(60);
    /// How long to watch a task before trusting its rate.
    const TRIAL: Duration = Duration::from_secs(2);

    /// Returns whether another task has begun, or the same one anew.
    fn restart_if_new(&mut self, now: Duration, task: &str, done: usize, total: usize) -> bool {
        let is_new = (task, total) != (&self.task, self.total) || done <= self.first.1;
        if is_new {
            (self.task, self.total, self.first, self.is_announced) = (task.into(), total, (now, done), false);
        }
        is_new
    }

    /// The time that the task has left. It is returned once, when the task or all tasks so far turn out to be long.
    fn wait_to_announce(&mut self, now: Duration, done: usize) -> Option<Duration> {
        let (watched, steps) = (now - self.first.0, done - self.first.1);
        if self.is_announced || watched < Self::TRIAL {
            return None;
        }
        let left = watched.mul_f64(self.total.saturating_sub(done) as f64 / steps as f64);
        self.is_announced =
            left > Self::LONG || !self.is_any_announced && left > Self::TRIAL && now + left > Self::LONG;
        self.is_any_announced |= self.is_announced;
        self.is_announced.then_some(left)
    }
}

#[cfg(test)]
mod tests {
    use super::{Duration, Pace};

    /// The second of each announcement and the seconds that it gives, for tasks that take a step a second.
    fn announcements(tasks: &[(&str, usize)]) -> Vec<(u64, u64)> {
        let (mut pace, mut now, mut said) = (Pace::default(), Duration::ZERO, Vec::new());
        for &(task, total) in tasks {
            for done in 0..total {
                pace.restart_if_new(now, task, done, total);
                said.extend(pace.wait_to_announce(now, done).map(|left| (now.as_secs(), left.as_secs())));
                now += Duration::from_secs(1);
            }
        }
        said
    }

    #[test]
    fn only_work_of_over_a_minute_is_announced_and_only_once() {
        assert_eq!(announcements(&[("sampling", 59)]), []);
        assert_eq!(announcements(&[("sampling", 61)]), [(2, 59)]);
        assert_eq!(announcements(&[("sampling", 40), ("sampling", 40), ("grouping", 40)]), [(42, 38)]);
        assert_eq!(announcements(&[("sampling", 600), ("grouping", 100)]), [(2, 598), (602, 98)]);
    }
}
