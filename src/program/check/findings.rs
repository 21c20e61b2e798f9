//! What the checker has found, in the user's terms.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::block::Bytes;
use crate::program::{Allocation, ArrayId, Arrays, CoreId, Program, Site, Source, Step, Topology};
use crate::{Error, Result};

/// The first few are the cause of the rest, more often than not.
const MOST_KEPT: usize = 32;
const MOST_LISTED: usize = 8;

/// What is wrong between the core at hand and another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hazard {
    /// The other wrote the bytes through a cache that both share, and nothing orders the two.
    Race,
    /// The same, with no cache that both share.
    Unordered,
    /// The other read the bytes, and nothing orders that before this store.
    OverwritesUnordered,
    /// One of the two is an atomic or a poll, and they share no cache.
    SynchronisesAcrossViews,
    NotFlushed,
    NotInvalidated,
    BothDirty,
    NotCopiedOut,
    /// The line was copied into the scratchpad before the other wrote it.
    StaleCopy,
    /// The scratchpad is emptied with a store in it.
    Discarded,
    /// The bytes are read after that.
    Lost,
}

#[derive(Clone, Copy)]
pub struct Violation {
    hazard: Hazard,
    pub address: u64,
    other: CoreId,
    /// Where the other wrote.
    written_at: Option<Site>,
}

impl Violation {
    /// At the first of `bytes`, in the block that starts at `address`.
    pub fn new(hazard: Hazard, address: u64, bytes: Bytes, other: CoreId, written_at: Option<Site>) -> Self {
        Self { hazard, address: address + u64::from(bytes.trailing_zeros()), other, written_at }
    }
}

/// The first violation of one kind, by one instruction in one array.
struct Finding {
    core: CoreId,
    violation: Violation,
    array: Option<Allocation>,
    count: u64,
}

#[derive(Default)]
pub struct Findings(IndexMap<(Hazard, ArrayId, Site), Finding, FxBuildHasher>);

impl Findings {
    #[cold]
    pub fn add(&mut self, core: CoreId, step: Step, violation: Violation, arrays: &Arrays) {
        let key = (violation.hazard, arrays.locate(violation.address).0, step.site());
        if let Some(finding) = self.0.get_mut(&key) {
            finding.count += 1;
        } else if self.0.len() < MOST_KEPT {
            self.0.insert(key, Finding { core, violation, array: arrays.find(violation.address).cloned(), count: 1 });
        }
    }

    /// Fails if there are any.
    pub fn report(self, phase: Option<&str>, topology: Topology, source: &dyn Source) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let (program, mut by_line) = (source.program(), IndexMap::<_, Finding>::new());
        for ((hazard, array, site), finding) in self.0 {
            let place = program.map(|program| program.describe_site(site));
            by_line.entry((hazard, array, place)).and_modify(|first| first.count += finding.count).or_insert(finding);
        }
        let mut text = format!("a core could read stale data in the phase `{}`:", phase.unwrap_or_default());
        for ((_, _, place), finding) in by_line.iter().take(MOST_LISTED) {
            text += &format!("\n  {}", finding.sentence(topology, program));
            if finding.count > 1 {
                text += &format!(" (and {} more like it)", finding.count - 1);
            }
            if let Some((place, program)) = place.as_ref().zip(program) {
                text += &format!("\n    {place}");
                text.extend(
                    finding.violation.written_at.map(|site| format!("; written {}", program.describe_site(site))),
                );
            }
        }
        Err(Error::Failure(text))
    }
}

impl Finding {
    fn sentence(&self, topology: Topology, program: Option<&dyn Program>) -> String {
        let (core, other) = (topology.name_of(self.core), topology.name_of(self.violation.other));
        let data = self.name_of_data(program);
        match self.violation.hazard {
            Hazard::Race | Hazard::Unordered => {
                format!("{core} uses {data}, which {other} writes, with no queue or barrier in between")
            }
            Hazard::OverwritesUnordered => {
                format!("{core} writes {data}, which {other} reads, with no queue or barrier in between")
            }
            Hazard::SynchronisesAcrossViews => format!(
                "{core} and {other} use {data} for an atomic or a poll, but share no cache; \
                 use a queue or the synchronisation scratchpad"
            ),
            Hazard::NotFlushed => format!("{core} reads {data}, which {other} wrote and has not flushed"),
            Hazard::NotInvalidated => {
                format!("{core} reads {data}, which {other} flushed, and has not invalidated it since")
            }
            Hazard::BothDirty => format!(
                "{core} writes {data} in a line that {other} wrote through another cache, so both may hold it dirty"
            ),
            Hazard::NotCopiedOut => {
                format!("{core} reads {data}, which {other} wrote in its scratchpad and has not copied out")
            }
            Hazard::StaleCopy => {
                format!("{core} reads {data} from a copy that it may have made before {other} wrote it")
            }
            Hazard::Discarded => {
                format!("{core} empties its scratchpad, where it wrote {data} and has not copied it out")
            }
            Hazard::Lost => format!("{core} reads {data}, which {other} wrote in its scratchpad and never copied out"),
        }
    }

    /// `picks[5]`, ``byte 20 of `table` `` or an address.
    fn name_of_data(&self, program: Option<&dyn Program>) -> String {
        let address = self.violation.address;
        let Some(Allocation { name, addresses, first, element_size }) = &self.array else {
            return match program.and_then(|program| program.global_at(address)) {
                Some((name, addresses)) => format!("byte {} of `{name}`", address - addresses.start),
                None => format!("the address {address:#x}"),
            };
        };
        let index = first + (address - addresses.start) as usize / element_size;
        if *element_size == 1 { format!("byte {index} of `{name}`") } else { format!("{name}[{index}]") }
    }
}
