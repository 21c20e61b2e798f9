//! All that a program may know of the machine.

use std::{fmt, ops::Range};

use serde::{Deserialize, Serialize};

/// The cores that a job runs on: the first `gpes` GPEs, tile by tile, and the LCPs of their tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Topology {
    /// GPEs in use.
    pub gpes: usize,
    /// GPEs in a full tile.
    pub gpes_per_tile: usize,
    /// Bytes in a cache line.
    pub line_size: usize,
    /// What the L1 banks are.
    pub l1: Mode,
    /// What the L2 banks are.
    pub l2: Mode,
    /// Bytes in each GPE's scratchpad; 0 unless L1 is one.
    pub scratchpad_size: usize,
}

/// How a level's banks are used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// One cache, behind a crossbar that joins every requester to every bank.
    Shared,
    /// A cache for each requester: a GPE at L1, and a tile at L2.
    Private,
    /// For L1: memory of each GPE's own, which holds what the kernel copies in. Other accesses go to L2.
    Scratchpad,
    /// As `Shared`, but every access hits.
    Perfect,
    /// As `Shared`, but no line is kept.
    Off,
    /// For L1: as `Private`, but all of the chip's are kept coherent.
    Coherent,
}

impl Mode {
    pub(crate) const NAMES: [(&str, Self); 6] = [
        ("shared", Self::Shared),
        ("private", Self::Private),
        ("scratchpad", Self::Scratchpad),
        ("perfect", Self::Perfect),
        ("off", Self::Off),
        ("coherent", Self::Coherent),
    ];

    /// Whether lines come and go by themselves.
    pub fn is_cache(self) -> bool {
        matches!(self, Self::Shared | Self::Private | Self::Coherent)
    }

    /// Whether the level's banks are on the chip.
    pub fn has_banks(self) -> bool {
        self != Self::Off
    }

    /// Whether each requester has banks of its own, with no crossbar in between.
    pub fn is_divided(self) -> bool {
        matches!(self, Self::Private | Self::Scratchpad | Self::Coherent)
    }
}

impl std::str::FromStr for Mode {
    type Err = crate::Error;

    fn from_str(name: &str) -> crate::Result<Self> {
        crate::error::choose("mode", name, &Self::NAMES)
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(Self::NAMES[*self as usize].0)
    }
}

/// A core's number: GPEs from 0, then the LCPs.
pub type CoreId = usize;

impl Topology {
    pub(crate) const NATIVE: Self =
        Self { gpes: 1, gpes_per_tile: 1, line_size: 64, l1: Mode::Shared, l2: Mode::Shared, scratchpad_size: 0 };

    /// Lines shorter than 16 bytes are for other tools' traces: the number of a kernel's line must fit 32 bits.
    pub(crate) fn check_for_kernels(&self) -> crate::Result<()> {
        let size = self.line_size;
        crate::error::require!(size >= 16, "line_size = {size} is for other tools' traces; a kernel needs 16 or more");
        Ok(())
    }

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

    /// Each GPE's [`share`] of `0..total`.
    pub fn shares(&self, total: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let gpes = self.gpes;
        (0..gpes).map(move |gpe| share(0..total, gpes, gpe))
    }

    /// Whether every core sees the others' stores without flushes.
    pub fn is_coherent(&self) -> bool {
        self.view_of(self.gpes - 1) == 0 && self.view_of(self.gpes) == 0
    }

    /// Cores with the same view see each other's stores without flushes.
    pub(crate) fn view_of(&self, core: CoreId) -> usize {
        match (self.l1, self.l2) {
            (Mode::Scratchpad, _) => core,
            (Mode::Private, _) => self.l1_of(core),
            (Mode::Shared, _) | (Mode::Off, Mode::Private) => self.tile_of(core),
            (Mode::Perfect | Mode::Off | Mode::Coherent, _) => 0,
        }
    }

    /// The number of the L1 that `core` uses. An LCP has no bank of its own, and uses its first GPE's.
    pub(crate) fn l1_of(&self, core: CoreId) -> usize {
        match self.l1.is_divided() {
            true if core < self.gpes => core,
            true => self.gpes_of(self.tile_of(core)).start,
            false => self.tile_of(core),
        }
    }

    /// The number of the L2 that `core` uses.
    pub(crate) fn l2_of(&self, core: CoreId) -> usize {
        if self.l2.is_divided() { self.tile_of(core) } else { 0 }
    }

    /// `GPE 3` or `LCP 0`.
    pub fn name_of(&self, core: CoreId) -> String {
        if core < self.gpes { format!("GPE {core}") } else { format!("LCP {}", core - self.gpes) }
    }
}

/// Part `part` of `range` cut into `parts` contiguous parts. The first few are one longer where it does not divide.
pub fn share(range: Range<usize>, parts: usize, part: usize) -> Range<usize> {
    let (size, longer) = (range.len() / parts, range.len() % parts);
    let start = |part: usize| range.start + part * size + part.min(longer);
    start(part)..start(part + 1)
}
