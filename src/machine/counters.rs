//! What a machine counts.

use std::ops::{AddAssign, Index, IndexMut};

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::Cycle;

/// What a core spent a cycle on. Every cycle of every core has exactly one cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Running an instruction, or waiting for another's result or after a branch.
    Compute,
    /// The hit latency: all of it on a simple core, and what a pipelined one cannot hide.
    L1,
    /// Waiting for the port of an L1 bank.
    BankConflict,
    /// Waiting at a bank of L1 or L2 while all its MSHRs are busy.
    Mshr,
    /// Waiting for a line that L2 holds, or for L2 to take a flushed one.
    L2,
    /// Waiting for a line that L2 has to fetch.
    Memory,
    /// Waiting for a line from another coherent L1, or for the right to write one.
    Coherence,
    /// Pushing, popping, or waiting to.
    Queue,
    /// At the barrier or in the synchronisation scratchpad.
    Barrier,
    /// Finished, while others are not.
    Idle,
}

impl Cause {
    /// Every cause, with its name in output.
    pub const ALL: [(Self, &str); 10] = [
        (Self::Compute, "compute"),
        (Self::L1, "l1"),
        (Self::BankConflict, "bank_conflict"),
        (Self::Mshr, "mshr"),
        (Self::L2, "l2"),
        (Self::Memory, "memory"),
        (Self::Coherence, "coherence"),
        (Self::Queue, "queue"),
        (Self::Barrier, "barrier"),
        (Self::Idle, "idle"),
    ];
}

/// Cycles by cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stalls([Cycle; Cause::ALL.len()]);

impl Stalls {
    /// All causes together.
    pub fn total(&self) -> Cycle {
        self.0.iter().sum()
    }
}

impl Index<Cause> for Stalls {
    type Output = Cycle;

    fn index(&self, cause: Cause) -> &Cycle {
        &self.0[cause as usize]
    }
}

impl IndexMut<Cause> for Stalls {
    fn index_mut(&mut self, cause: Cause) -> &mut Cycle {
        &mut self.0[cause as usize]
    }
}

impl AddAssign<&Self> for Stalls {
    fn add_assign(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(cycles, more)| *cycles += more);
    }
}

impl<'a> std::iter::Sum<&'a Self> for Stalls {
    fn sum<I: Iterator<Item = &'a Self>>(cores: I) -> Self {
        let mut sum = Self::default();
        cores.for_each(|core| sum += core);
        sum
    }
}

impl Serialize for Stalls {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(Cause::ALL.len()))?;
        Cause::ALL.iter().try_for_each(|&(cause, name)| map.serialize_entry(name, &self[cause]))?;
        map.end()
    }
}

/// Declares a struct of counts that add field by field.
macro_rules! counts {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $kind:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
        #[non_exhaustive]
        pub struct $name { $($(#[$field_doc])* pub $field: $kind,)* }

        impl std::ops::AddAssign for $name {
            fn add_assign(&mut self, other: Self) {
                $(self.$field += other.$field;)*
            }
        }
    };
}

pub(super) use counts;

counts! {
    /// The traffic of one cache level, over all its banks.
    CacheCounts {
        /// Loads and stores for L1, and requests for lines for L2. Write-backs are counted apart.
        accesses: u64,
        /// Those that write. L2 sees a store only where L1 does not keep its line.
        stores: u64,
        /// Accesses that found their line.
        hits: u64,
        /// Accesses to a line that was already on its way.
        merged: u64,
        /// Accesses that sent for their line.
        misses: u64,
        /// Lines, clean or dirty, that had to make room for another.
        evictions: u64,
        /// Dirty lines taken from the level above.
        write_backs_in: u64,
        /// Dirty lines sent to the level below.
        write_backs_out: u64,
    }
}

impl CacheCounts {
    /// Hits over accesses, or nothing if there were none.
    pub fn hit_rate(&self) -> Option<f64> {
        (self.accesses > 0).then(|| self.hits as f64 / self.accesses as f64)
    }
}

counts! {
    /// The traffic to and from memory. Only DRAM has bursts and rows.
    MemoryCounts {
        /// Lines read.
        reads: u64,
        /// Lines written.
        writes: u64,
        /// Summed over the lines read: how long each waited for other requests or for a refresh.
        queue_cycles: Cycle,
        /// DRAM's reads and writes. The next three add up to this.
        bursts: u64,
        /// Those that found their row open.
        row_hits: u64,
        /// Those that found no row open in their bank.
        row_misses: u64,
        /// Those that found another.
        row_conflicts: u64,
    }
}

impl MemoryCounts {
    /// Row hits over bursts, or nothing if there were none.
    pub fn row_hit_rate(&self) -> Option<f64> {
        (self.bursts > 0).then(|| self.row_hits as f64 / self.bursts as f64)
    }

    /// How long a read waited on average, or nothing if there were none.
    pub fn mean_queue_cycles(&self) -> Option<f64> {
        (self.reads > 0).then(|| self.queue_cycles as f64 / self.reads as f64)
    }
}

counts! {
    /// What became of the lines that a level fetched ahead. Each one that was issued is useful, late or useless.
    Prefetches {
        /// Lines asked of the level below.
        issued: u64,
        /// They were there when they were first wanted.
        useful: u64,
        /// They were still on their way.
        late: u64,
        /// They were not wanted before they were evicted or the kernel ended.
        useless: u64,
        /// Lines that were never issued, because newer ones pushed them out of a full queue.
        dropped: u64,
    }
}

counts! {
    /// The traffic among coherent L1s. A request is an upgrade, a transfer or an access to L2.
    CoherenceCounts {
        /// For a line, or for the right to write it.
        requests: u64,
        /// Those of an L1 that had the line, and only needed the right.
        upgrades: u64,
        /// Those whose line came from another L1.
        transfers: u64,
        /// The other L1s' copies that requests had to look at.
        snoops: u64,
        /// Those of them that a store took away.
        invalidations: u64,
        /// Lines that an L1 dropped of its own accord, of which the snoop filter must hear.
        evictions: u64,
    }
}

counts! {
    /// What else costs energy.
    Activity {
        /// Integer additions, logic, moves and branches.
        int: u64,
        /// Integer multiplications.
        int_mul: u64,
        /// Integer divisions and remainders.
        int_div: u64,
        /// Float additions and comparisons.
        float_add: u64,
        /// Float multiplications.
        float_mul: u64,
        /// Float divisions.
        float_div: u64,
        /// Square roots.
        float_sqrt: u64,
        /// Custom instructions.
        custom: u64,
        /// Their own energy, in femtojoules at 1 GHz and 40 nm.
        custom_fj: u64,
        /// Accesses to a queue, the stack or the synchronisation scratchpad.
        words: u64,
        /// Words read from L1's banks, those of lines that leave included.
        l1_reads: u64,
        /// Words written to them, those of lines that arrive included.
        l1_writes: u64,
        /// Reads of 128 bits from L2's banks.
        l2_reads: u64,
        /// Writes of 128 bits to them.
        l2_writes: u64,
        /// Bits through the crossbars between the cores and L1.
        l1_crossbar_bits: u64,
        /// Bits through the crossbar between L1 and L2.
        l2_crossbar_bits: u64,
    }
}

counts! {
    /// The totals of a phase or a job.
    Counts {
        /// From the start until the last core ends.
        cycles: Cycle,
        /// On all cores. A blocked core's polling is not counted.
        instructions: u64,
        /// All L1s.
        l1: CacheCounts,
        /// Accesses that did not hit L1. One that straddles lines counts once, as in cachegrind.
        missed_references: u64,
        /// All L2s.
        l2: CacheCounts,
        /// All channels.
        memory: MemoryCounts,
        /// Into L1.
        prefetches: Prefetches,
        /// Into L2.
        l2_prefetches: Prefetches,
        /// All zero unless L1 is coherent.
        coherence: CoherenceCounts,
        /// For the energy estimate.
        activity: Activity,
    }
}

/// A named part of a job.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Phase {
    /// As given to [`Timer::run`](crate::program::Timer::run).
    pub name: &'static str,
    /// Its totals.
    pub counts: Counts,
    /// By core: the GPEs, then the LCPs.
    pub stalls: Vec<Stalls>,
}

impl AddAssign<&Self> for Phase {
    fn add_assign(&mut self, later: &Self) {
        self.counts += later.counts;
        self.stalls.iter_mut().zip(&later.stalls).for_each(|(core, more)| *core += more);
    }
}
