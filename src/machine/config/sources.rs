//! Where the keys' defaults come from.

use serde::Serialize;

/// A source of defaults.
#[derive(Debug, PartialEq)]
pub struct Citation {
    /// What stands beside a key.
    pub tag: &'static str,
    pub text: &'static str,
}

const fn cite(tag: &'static str, text: &'static str) -> Citation {
    Citation { tag, text }
}

pub const PAPER: Citation = cite("paper", "the AFPS paper");
pub const HETSIM: Citation = cite("hetsim", "the example machine of HetSim (IISWC 2020), by Transmuter's authors");
pub const GEM5: Citation = cite("gem5", "stock gem5 parts; for Transmuter itself, an assumption");
pub const FITTED: Citation = cite("fitted", "fitted to gem5's MinorCPU; for Transmuter itself, an assumption");
pub const CACTI: Citation = cite("cacti", "CACTI 7 at 40 nm");
pub const ALADDIN: Citation =
    cite("aladdin", "Aladdin's 40 nm library (Shao et al., ISCA 2014), read from a third party's copy");
pub const HBM2: Citation = cite("hbm2", "O'Connor et al. (MICRO 2017), as quoted by others");
pub const ASSUMED: Citation = cite("assumed", "our assumption");

/// Where a value comes from.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Provenance {
    /// A publication, a tool, or the place where the user set it.
    pub text: String,
    /// Whether it has no published source.
    pub is_assumed: bool,
}
