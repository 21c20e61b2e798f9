//! The queues between a GPE and its LCP, and what to say when they block for ever.

use std::fmt;

use super::{CoreId, Topology};
use crate::Error;

/// One of the two queues between a GPE and its LCP.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Queue(pub(crate) usize);

impl Queue {
    /// From the LCP to `gpe`.
    pub fn work(gpe: usize) -> Self {
        Self(2 * gpe)
    }

    /// From `gpe` to the LCP.
    pub fn status(gpe: usize) -> Self {
        Self(2 * gpe + 1)
    }

    /// The core that pushes, and the one that pops.
    pub(crate) fn ends(self, topology: Topology) -> (CoreId, CoreId) {
        let gpe = self.0 / 2;
        let lcp = topology.gpes + topology.tile_of(gpe);
        if self == Self::work(gpe) { (lcp, gpe) } else { (gpe, lcp) }
    }
}

impl fmt::Display for Queue {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} queue {}", ["work", "status"][self.0 % 2], self.0 / 2)
    }
}

/// What a blocked core waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    /// A word in an empty queue.
    Word(Queue),
    /// Room in a full queue.
    Room(Queue),
    /// The other LCPs.
    Barrier,
}

impl Wait {
    /// Who is awaited, and for what.
    pub fn describe(self, topology: Topology) -> String {
        match self {
            Self::Word(queue) => format!("{} to push to {queue}", topology.name_of(queue.ends(topology).0)),
            Self::Room(queue) => format!("{} to pop from {queue}", topology.name_of(queue.ends(topology).1)),
            Self::Barrier => "the other LCPs at the barrier".into(),
        }
    }
}

/// The error for a `job` whose cores wait for ever. Each of `waits` says what one waits for.
pub fn deadlock(job: &str, waits: impl Iterator<Item = String>) -> Error {
    const MOST_TO_LIST: usize = 8;
    let mut lines: Vec<_> = waits.collect();
    if lines.len() > MOST_TO_LIST {
        // The LCPs come last, and are often the cause.
        let left_out = MOST_TO_LIST / 2..lines.len() - MOST_TO_LIST / 2;
        lines.splice(left_out.clone(), [format!("{} more cores wait", left_out.len())]);
    }
    Error::Failure(format!("the {job} deadlocks: {}", lines.join("; ")))
}
