//! All that a kernel may know of the machine, and the names of its cores and queues.

use std::{fmt, ops::Range};

use crate::Error;

/// The cores that a job runs on: the first `gpes` GPEs, tile by tile, and the LCPs of their tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// GPEs in use.
    pub gpes: usize,
    /// GPEs in a full tile.
    pub gpes_per_tile: usize,
    /// Bytes in a cache line.
    pub line_size: usize,
}

/// A core's number: GPEs from 0, then the LCPs.
pub type CoreId = usize;

impl Target {
    /// Tiles in use.
    pub fn tiles(&self) -> usize {
        self.gpes.div_ceil(self.gpes_per_tile)
    }

    /// GPEs and LCPs in use.
    pub fn cores(&self) -> usize {
        self.gpes + self.tiles()
    }

    /// The GPEs in use on `tile`.
    pub fn gpes_of(&self, tile: usize) -> Range<usize> {
        tile * self.gpes_per_tile..self.gpes.min((tile + 1) * self.gpes_per_tile)
    }

    /// The tile that `core` lies on.
    pub fn tile_of(&self, core: CoreId) -> usize {
        if core < self.gpes { core / self.gpes_per_tile } else { core - self.gpes }
    }

    /// What the GPEs of `tile` get together when each takes its [`share`] of `0..total`.
    pub fn tile_share(&self, total: usize, tile: usize) -> Range<usize> {
        let gpes = self.gpes_of(tile);
        share(0..total, self.gpes, gpes.start).start..share(0..total, self.gpes, gpes.end - 1).end
    }

    /// Whether all cores share one cache, so that each sees the others' stores without flushes.
    pub fn is_coherent(&self) -> bool {
        self.tiles() == 1
    }

    fn name(&self, core: CoreId) -> String {
        if core < self.gpes { format!("GPE {core}") } else { format!("LCP {}", core - self.gpes) }
    }

    /// The error for cores that wait and will never be served.
    pub(crate) fn deadlock(&self, waits: impl Iterator<Item = (CoreId, Wait)>) -> Error {
        const MOST_TO_LIST: usize = 8;
        let mut lines: Vec<String> = waits
            .map(|(core, wait)| {
                let name = self.name(core);
                let partner = |queue: Queue| match queue.gpe() {
                    gpe if gpe == core => self.name(self.gpes + self.tile_of(gpe)),
                    gpe => self.name(gpe),
                };
                match wait {
                    Wait::Word(queue) => format!("{name} waits for {} to push to {queue}", partner(queue)),
                    Wait::Room(queue) => format!("{name} waits for {} to pop from {queue}", partner(queue)),
                    Wait::Barrier => format!("{name} waits for the other LCPs at the barrier"),
                }
            })
            .collect();
        if lines.len() > MOST_TO_LIST {
            // The LCPs come last, and are often the cause.
            let left_out = MOST_TO_LIST / 2..lines.len() - MOST_TO_LIST / 2;
            lines.splice(left_out.clone(), [format!("{} more cores wait", left_out.len())]);
        }
        Error::Failure(format!("the kernel deadlocks: {}", lines.join("; ")))
    }
}

/// Part `part` of `range` cut into `parts` contiguous parts. The first few are one longer where it does not divide.
pub fn share(range: Range<usize>, parts: usize, part: usize) -> Range<usize> {
    let (size, longer) = (range.len() / parts, range.len() % parts);
    let start = |part: usize| range.start + part * size + part.min(longer);
    start(part)..start(part + 1)
}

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

    pub(super) fn gpe(self) -> usize {
        self.0 / 2
    }

    pub(super) fn is_work(self) -> bool {
        self.0.is_multiple_of(2)
    }
}

impl fmt::Display for Queue {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} queue {}", if self.is_work() { "work" } else { "status" }, self.gpe())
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
