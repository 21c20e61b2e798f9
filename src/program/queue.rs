//! The queues between a GPE and its LCP, and what to say when they block for ever.

use std::fmt;

use super::{CoreId, Target};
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
    pub(crate) fn ends(self, target: Target) -> (CoreId, CoreId) {
        let gpe = self.0 / 2;
        let lcp = target.gpes + target.tile_of(gpe);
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

/// The error for cores that wait and will never be served.
pub fn deadlock(target: Target, waits: impl Iterator<Item = (CoreId, Wait)>) -> Error {
    const MOST_TO_LIST: usize = 8;
    let awaited = |wait| match wait {
        Wait::Word(queue) => format!("{} to push to {queue}", target.name_of(queue.ends(target).0)),
        Wait::Room(queue) => format!("{} to pop from {queue}", target.name_of(queue.ends(target).1)),
        Wait::Barrier => "the other LCPs at the barrier".into(),
    };
    let mut lines: Vec<_> =
        waits.map(|(core, wait)| format!("{} waits for {}", target.name_of(core), awaited(wait))).collect();
    if lines.len() > MOST_TO_LIST {
        // The LCPs come last, and are often the cause.
        let left_out = MOST_TO_LIST / 2..lines.len() - MOST_TO_LIST / 2;
        lines.splice(left_out.clone(), [format!("{} more cores wait", left_out.len())]);
    }
    Error::Failure(format!("the kernel deadlocks: {}", lines.join("; ")))
}
