//! Trace files to and from steps. `docs/traces.md` describes the formats.

mod blocks;
mod conflicts;
mod foreign;
mod lines;
mod playback;
mod reader;
mod recorder;
mod records;
mod target;
mod writer;

use std::path::Path;

pub use conflicts::{ConflictDetector, WriteConflicts};
pub use recorder::Recorder;

use crate::Result;
use crate::error::{mistake, require};
use crate::program::Timer;
use foreign::Foreign;
use lines::Lines;
use reader::Reader;

/// The first line of our own format, less its version.
const SIGNATURE: &str = "tilesim-trace";
const VERSION: u32 = 2;

/// Trace files that have been opened, and are read as they are timed.
pub struct Traces(Kind);

enum Kind {
    Own(Box<Reader>),
    Foreign(Vec<Foreign>),
}

impl Traces {
    /// One trace that a [`Recorder`] wrote, or another tool's trace for each GPE. Any may be gzipped.
    pub fn open(paths: &[impl AsRef<Path>]) -> Result<Self> {
        Self::open_in_radix(paths, None)
    }

    /// The same, where the addresses in other tools' traces are known to have the `radix` 10 or 16.
    pub fn open_in_radix(paths: &[impl AsRef<Path>], radix: Option<u32>) -> Result<Self> {
        require!(matches!(radix, None | Some(10 | 16)), "--radix is 10 or 16");
        require!(!paths.is_empty(), "name at least one trace");
        let mut foreign = Vec::new();
        for path in paths {
            let mut lines = Lines::open(path.as_ref())?;
            if !lines.advance()? {
                return Err(mistake!("{}: it holds no instruction or access", path.as_ref().display()));
            }
            if lines.line().starts_with(SIGNATURE.as_bytes()) {
                require!(
                    paths.len() == 1,
                    "{}: tilesim's own trace holds every core; replay it alone",
                    path.as_ref().display()
                );
                if radix == Some(10) {
                    return Err(lines.error("tilesim's own trace is hexadecimal; leave --radix out"));
                }
                return Reader::open(lines).map(|reader| Self(Kind::Own(Box::new(reader))));
            }
            foreign.push(Foreign::open(lines, radix)?);
        }
        Ok(Self(Kind::Foreign(foreign)))
    }

    /// How many GPEs they run on.
    pub fn gpes(&self) -> usize {
        match &self.0 {
            Kind::Own(reader) => reader.target.gpes,
            Kind::Foreign(traces) => traces.len(),
        }
    }

    /// The format of each.
    pub fn formats(&self) -> Vec<&'static str> {
        match &self.0 {
            Kind::Own(_) => vec!["tilesim"],
            Kind::Foreign(traces) => traces.iter().map(|trace| trace.format.name()).collect(),
        }
    }

    /// Runs them to their ends on `timer`, which must offer [`gpes`](Self::gpes) GPEs.
    pub fn replay(self, timer: &mut dyn Timer, progress: &dyn crate::Progress) -> Result<()> {
        let (needed, offered) = (self.gpes(), timer.topology().gpes);
        require!(needed == offered, "the traces run on {needed} GPEs, not on {offered}");
        match self.0 {
            Kind::Own(reader) => playback::replay(*reader, timer, progress),
            Kind::Foreign(traces) => foreign::replay(traces, timer, progress),
        }
    }
}
