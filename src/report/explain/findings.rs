//! Plain sentences on what bounds a run. Each says what was counted, and none what another machine would do.

use super::code::place_of;
use super::{Subject, cause_name, shortened};
use crate::report::numbers::{bytes, count, percent, rounded};
use crate::study::parts::{ArrayCounts, CacheConfig, Cause, LevelRecord, Mode, Prefetches, Stalls};

/// A share of the cycles or accesses that is worth no sentence.
const SLIGHT: f64 = 0.01;
/// What a core waits for when it misses.
const MISSES: [Cause; 4] = [Cause::Mshr, Cause::L2, Cause::Memory, Cause::Coherence];

impl Subject<'_> {
    pub fn findings(&self) -> Vec<String> {
        let sentences = [
            self.unused_gpes(),
            Some(self.bottleneck()),
            self.costliest_code(),
            self.mshrs(),
            self.l1_size(),
            self.conflicts(),
            self.sharing(),
            self.worst_array(),
            self.l2_size(),
            self.busiest_bank(),
            self.imbalance(),
            self.bandwidth(),
            self.dram(),
            prefetches("prefetches", self.cost.total.counts.prefetches),
            prefetches("prefetches into L2", self.cost.total.counts.l2_prefetches),
        ];
        sentences.into_iter().flatten().collect()
    }

    /// Summed over the GPEs that ran anything.
    fn gpe_stalls(&self) -> Stalls {
        self.gpes().iter().map(|&gpe| &self.cost.total.core_stalls[gpe]).sum()
    }

    /// Of their cycles.
    fn share(&self, causes: &[Cause]) -> f64 {
        let stalls = self.gpe_stalls();
        causes.iter().map(|&cause| stalls[cause]).sum::<u64>() as f64 / stalls.total().max(1) as f64
    }

    fn unused_gpes(&self) -> Option<String> {
        let (used, all) = (self.gpes().len(), self.cost.gpes);
        (used < all).then(|| {
            format!(
                "Only {} of the {} GPEs ran anything. The shares, tables and plots leave the others out.",
                count(used),
                count(all)
            )
        })
    }

    fn bottleneck(&self) -> String {
        let (mut causes, stalls) = (Cause::ALL.map(|(cause, _)| cause), self.gpe_stalls());
        causes.sort_by_key(|&cause| std::cmp::Reverse(stalls[cause]));
        let bottleneck = match causes[0] {
            Cause::Compute => "the cores' own work",
            Cause::L1 => "the hit latency of L1",
            Cause::BankConflict => "L1's banks",
            Cause::Mshr => "waiting for free MSHRs",
            Cause::L2 => "waiting for L2",
            Cause::Memory => "waiting for memory",
            Cause::Coherence => "sharing",
            Cause::Queue => "waiting on the queues",
            Cause::Barrier => "waiting at barriers and locks, or asleep",
            Cause::Idle => "GPEs that have no work",
        };
        let [first, second] = [causes[0], causes[1]].map(|cause| percent(self.share(&[cause])));
        format!(
            "The bottleneck is {bottleneck}: {first} of the GPEs' cycles, before {} with {second}.",
            cause_name(causes[1])
        )
    }

    fn costliest_code(&self) -> Option<String> {
        let code = self.cost.code.as_ref()?;
        let share = |cycles: u64| percent(cycles as f64 / code.total().cycles.max(1) as f64);
        let function = code.functions.first()?;
        let line = code.lines.iter().max_by_key(|line| line.cost.cycles);
        let line = line
            .map(|line| format!(", and the costliest line is {}, with {}", place_of(line), share(line.cost.cycles)));
        Some(format!(
            "The costliest function is `{}`, with {} of the cycles that are not idle{}.",
            shortened(&function.name),
            share(function.cost.cycles),
            line.unwrap_or_default()
        ))
    }

    fn mshrs(&self) -> Option<String> {
        let [l1, l2] = [&self.seen.l1, &self.seen.l2].map(|level| level.mshr_cycles as f64);
        let (name, cache, part) =
            if l1 > l2 { ("L1", self.cost.machine.l1, l1) } else { ("L2", self.cost.machine.l2, l2) };
        let share = self.share(&[Cause::Mshr]);
        (share >= 5.0 * SLIGHT).then(|| {
            format!(
                "Full MSHRs take {} of the GPEs' cycles. {} of that wait is at {name}, which has {} to a bank.",
                percent(share),
                percent(part / (l1 + l2)),
                count(cache.mshrs)
            )
        })
    }

    fn l1_size(&self) -> Option<String> {
        let (l1, totals) = (self.cost.machine.l1, self.totals(|array| array.l1));
        match l1.mode {
            Mode::Off => Some("L1 is off, so every access goes further.".into()),
            Mode::Perfect => Some("L1 is perfect, so no access misses.".into()),
            Mode::Scratchpad => Some(format!(
                "{} of the accesses find their data in the scratchpad. The others are copies into it, or go to L2 for data that is not held there.",
                percent(self.cost.total.counts.l1.hit_rate())
            )),
            _ => self.size_of("L1", &l1, &self.seen.l1, totals),
        }
    }

    fn l2_size(&self) -> Option<String> {
        let l2 = self.cost.machine.l2;
        if self.cost.total.counts.l2.accesses == 0 || !l2.mode.is_cache() {
            return None;
        }
        let share = self.share(&[Cause::Mshr, Cause::L2, Cause::Memory]);
        if share < SLIGHT {
            return Some(format!("GPEs wait for L2 and memory in only {} of their cycles.", percent(share)));
        }
        self.size_of("L2", &l2, &self.seen.l2, self.totals(|array| array.l2))
    }

    fn size_of(&self, name: &str, cache: &CacheConfig, level: &LevelRecord, totals: ArrayCounts) -> Option<String> {
        let (line_size, size) = (self.cost.machine.line_size, bytes(cache.capacity()));
        // A merged access, or a hit that the sets allow by luck, can lie further back than the cache is long.
        let (needed, lines) = (level.lines_needed() * line_size, cache.capacity() / line_size);
        let (enough, share) =
            (at_least(needed.min(cache.capacity())), percent(totals.capacity as f64 / totals.misses() as f64));
        Some(match totals {
            _ if totals.accesses() == 0 => return None,
            _ if totals.compulsory == totals.accesses() => format!("No line is asked of {name} twice."),
            _ if totals.misses() == totals.compulsory => {
                format!(
                    "The data fits in {name}: every miss is compulsory, and the working set is {enough} of its {size}."
                )
            }
            ArrayCounts { capacity: 0, .. } => {
                format!("{name} has no capacity misses: the working set is {enough} of its {size}.")
            }
            ArrayCounts { capacity, .. } if 4 * capacity < totals.misses() => {
                format!("Only {share} of {name}'s misses are capacity misses.")
            }
            _ => {
                let floor = level.misses_with(usize::MAX);
                let half = (lines..)
                    .find(|&more| 2 * (level.misses_with(more) - floor) <= level.misses_with(lines) - floor)?;
                format!(
                    "The data does not fit in {name}'s {size}: {share} of its misses are capacity misses. The reuse distance \
                     is up to {} for half of those, and {} for the farthest.",
                    at_least(half * line_size),
                    at_least(needed)
                )
            }
        })
    }

    fn conflicts(&self) -> Option<String> {
        let totals = self.totals(|array| array.l1);
        (4 * totals.conflict > totals.misses()).then(|| {
            let share = percent(totals.conflict as f64 / totals.misses() as f64);
            format!("{share} of L1's misses are conflict misses: too many of the lines in use fall in one set.")
        })
    }

    fn worst_array(&self) -> Option<String> {
        let (worst, misses) =
            (self.seen.arrays.iter().max_by_key(|array| array.l1.misses())?, self.cost.total.counts.l1.misses);
        (self.seen.arrays.len() > 1 && self.share(&MISSES) >= SLIGHT && misses > 0).then(|| {
            format!(
                "The array `{}` has {} of L1's misses.",
                shortened(worst.name),
                percent(worst.l1.misses() as f64 / misses as f64)
            )
        })
    }

    fn busiest_bank(&self) -> Option<String> {
        let (loads, share) = (self.l1_bank_loads(), self.share(&[Cause::BankConflict]));
        let (bank, &most) = loads.iter().enumerate().rev().max_by_key(|&(_, load)| load)?;
        let ratio = most as f64 * loads.len() as f64 / loads.iter().sum::<u64>().max(1) as f64;
        (share >= 5.0 * SLIGHT).then(|| {
            let load = match ratio > 1.5 {
                true => format!("L1 bank {bank} gets {} times the mean load", rounded(ratio)),
                false => "The load is even over the run".into(),
            };
            format!("Bank conflicts take {} of the GPEs' cycles. {load}.", percent(share))
        })
    }

    fn imbalance(&self) -> Option<String> {
        let busy =
            |stalls: Stalls| stalls.total() - stalls[Cause::Queue] - stalls[Cause::Barrier] - stalls[Cause::Idle];
        let work: Vec<u64> = self.gpes().iter().map(|&gpe| busy(self.cost.total.core_stalls[gpe])).collect();
        let (gpe, &most) = self.gpes().iter().zip(&work).rev().max_by_key(|&(_, work)| work)?;
        let ratio = most as f64 * work.len() as f64 / work.iter().sum::<u64>().max(1) as f64;
        (ratio > 1.25)
            .then(|| format!("The work is uneven: GPE {gpe} is busy {} times as long as the mean.", rounded(ratio)))
    }

    fn bandwidth(&self) -> Option<String> {
        let (machine, total) = (&self.cost.machine, &self.cost.total);
        let used = total.memory_gb_s / (machine.memory.channel_peak_gb_s() * machine.memory.channels as f64);
        (self.share(&[Cause::Memory]) >= 10.0 * SLIGHT)
            .then(|| format!("Memory's channels are {} busy on average.", percent(used.min(1.0))))
    }

    fn dram(&self) -> Option<String> {
        let (counts, memory) = (self.cost.total.counts.memory, &self.cost.machine.memory);
        let [hits, misses, conflicts] = [counts.row_hits, counts.row_misses, counts.row_conflicts]
            .map(|part| percent(part as f64 / counts.bursts as f64));
        Some(format!(
            "Of DRAM's {} bursts, {hits} found their row open, {misses} no row and {conflicts} another. It moved {} of \
             at most {} GB/s, and a read queued for {} cycles on average.",
            count(Some(counts.bursts).filter(|&bursts| bursts > 0)?),
            rounded(self.cost.total.memory_gb_s),
            rounded(memory.channel_peak_gb_s() * memory.channels as f64),
            rounded(counts.mean_queue_cycles()?)
        ))
    }
}

fn prefetches(name: &str, Prefetches { issued, useful, late, useless, .. }: Prefetches) -> Option<String> {
    let [useful, late, useless] = [useful, late, useless].map(|part| percent(part as f64 / issued as f64));
    (issued > 0)
        .then(|| format!("Of {} {name}, {useful} were useful, {late} late and {useless} useless.", count(issued)))
}

/// A size that is rounded up, since a cache of even a line less would not do.
fn at_least(size: usize) -> String {
    let unit = f64::from(1 << (10 * (size.max(1).ilog2() / 10).min(3)));
    let value = size as f64 / unit;
    let scale = if value < 10.0 {
        100.0
    } else if value < 100.0 {
        10.0
    } else {
        1.0
    };
    bytes(((value * scale).ceil() / scale * unit) as usize)
}
