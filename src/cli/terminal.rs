//! Results go to standard output. Notes and progress go to standard error.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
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

/// Shows on a terminal only, and clears itself when dropped.
pub struct Bar(pub ProgressBar);

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{msg:18} {wide_bar} {percent:>3}% {elapsed:>4}")
            .expect("the template is valid");
        Self(ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear))
    }
}

impl Progress for Bar {
    fn update(&self, task: &str, done: usize, total: usize) {
        if self.0.is_hidden() {
            return;
        }
        if self.0.length() != Some(total as u64) || self.0.message() != task {
            self.0.set_length(total as u64);
            self.0.set_message(task.to_string());
        }
        self.0.set_position(done as u64);
    }
}
