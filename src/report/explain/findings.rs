//! Plain sentences on what bounds a run, and on what would make no difference to it.

use super::{Subject, cause_name};
use crate::report::numbers::{bytes, count, percent, rounded};
use crate::study::parts::{ArrayCounts, CacheConfig, Cause, LevelRecord, Mode};

/// A share of the cycles or accesses that is worth no sentence.
const SLIGHT: f64 = 0.01;

impl Subject<'_> {
    pub fn findings(&self) -> Vec<String> {
        let sentences = [
            Some(self.bottleneck()),
            self.l1_size(),
            self.conflicts(),
            self.sharing(),
            self.worst_array(),
            self.l2_size(),
            self.busiest_bank(),
            self.imbalance(),
            self.bandwidth(),
            self.dram(),
            self.prefetches(),
        ];
        sentences.into_iter().flatten().collect()
    }

    /// Of the GPEs' cycles.
    fn share(&self, causes: &[Cause]) -> f64 {
        let stalls = self.cost.total.gpe_stalls;
        causes.iter().map(|&cause| stalls[cause]).sum::<u64>() as f64 / stalls.total().max(1) as f64
    }

    fn bottleneck(&self) -> String {
        let mut causes = Cause::ALL.map(|(cause, _)| cause);
        causes.sort_by_key(|&cause| std::cmp::Reverse(self.cost.total.gpe_stalls[cause]));
        let (bottleneck, remedy) = match causes[0] {
            Cause::Compute => {
                ("the cores' own work", "Fewer instructions, more GPEs or a faster clock would help most")
            }
            Cause::L1 => {
                ("the hit latency of L1", "Private banks, which need no crossbar, or fewer accesses would help most")
            }
            Cause::BankConflict => ("L1's banks", "More banks or ports, or another mapping, would help most"),
            Cause::Mshr => ("waiting for MSHRs", "They limit the misses that are under way"),
            Cause::L2 => ("waiting for L2", "Fewer L1 misses, a prefetcher or more L2 banks would help most"),
            Cause::Memory => ("waiting for memory", "Fewer misses or a prefetcher would help most"),
            Cause::Coherence => ("sharing", "Lines move between the L1s because cores write to them"),
            Cause::Queue => (
                "waiting on the queues",
                "The GPEs wait for their LCP or for each other, so more of them would not help",
            ),
            Cause::Barrier => ("the synchronisation scratchpad", "Fewer exchanges between tiles would help most"),
            Cause::Idle => ("uneven work", "GPEs finish early or get nothing to do, so more of them would not help"),
        };
        let [first, second] = [causes[0], causes[1]].map(|cause| percent(self.share(&[cause])));
        format!(
            "The bottleneck is {bottleneck}: {first} of the GPEs' cycles, before {} with {second}. {remedy}.",
            cause_name(causes[1])
        )
    }

    fn l1_size(&self) -> Option<String> {
        let (l1, totals) = (self.cost.machine.l1, self.totals(|array| array.l1));
        match l1.mode {
            Mode::Off => Some("L1 is off, so every access goes further, and its size makes no difference.".into()),
            Mode::Perfect => Some("L1 is perfect, so no access misses, and L2 and memory make no difference.".into()),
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
        let share = self.share(&[Cause::L2, Cause::Memory]);
        if share < SLIGHT {
            return Some(format!(
                "GPEs wait for L2 and memory in {} of their cycles, so neither matters here.",
                percent(share)
            ));
        }
        self.size_of("L2", &l2, &self.seen.l2, self.totals(|array| array.l2))
    }

    fn size_of(&self, name: &str, cache: &CacheConfig, level: &LevelRecord, totals: ArrayCounts) -> Option<String> {
        let (line_size, size) = (self.cost.machine.line_size, bytes(cache.capacity()));
        let needed = level.lines_needed() * line_size;
        // A merged access, or a hit that the sets allow by luck, can lie further back than the cache is long.
        let enough = at_least(needed.min(cache.capacity()));
        Some(match totals {
            _ if totals.accesses() == 0 => return None,
            _ if totals.compulsory == totals.accesses() => {
                format!("No line is asked of {name} twice, so its size makes no difference here.")
            }
            ArrayCounts { capacity: 0, conflict: 0, true_sharing: 0, false_sharing: 0, .. } => format!(
                "The data fits in {name}, so a larger one makes no difference here: every miss is compulsory, and {enough} would do where it has {size}."
            ),
            ArrayCounts { capacity: 0, .. } => {
                format!("The data would fit in {name}: it needs {enough} of the {size}.")
            }
            ArrayCounts { capacity, .. } if 4 * capacity < totals.misses() => format!(
                "A larger {name} makes little difference here: only {} of its misses are capacity misses.",
                percent(capacity as f64 / totals.misses() as f64)
            ),
            ArrayCounts { capacity, .. } => {
                let (lines, floor) = (cache.capacity() / line_size, level.misses_with(usize::MAX));
                let halves = (lines..)
                    .find(|&more| 2 * (level.misses_with(more) - floor) <= level.misses_with(lines) - floor)?;
                format!(
                    "The data does not fit in {name}'s {size}: {} of its misses are capacity misses. It takes {} to halve those, and {} to end them.",
                    percent(capacity as f64 / totals.misses() as f64),
                    at_least(halves * line_size),
                    at_least(needed)
                )
            }
        })
    }

    fn conflicts(&self) -> Option<String> {
        let totals = self.totals(|array| array.l1);
        (4 * totals.conflict > totals.misses()).then(|| {
            let share = percent(totals.conflict as f64 / totals.misses() as f64);
            format!("{share} of L1's misses are conflict misses, which more ways or another mapping could avoid at the same size.")
        })
    }

    fn worst_array(&self) -> Option<String> {
        let (worst, misses) =
            (self.seen.arrays.iter().max_by_key(|array| array.l1.misses())?, self.cost.total.counts.l1.misses);
        (self.seen.arrays.len() > 1 && self.share(&[Cause::L2, Cause::Memory]) >= SLIGHT && misses > 0).then(|| {
            format!(
                "The array `{}` has {} of L1's misses.",
                worst.name,
                percent(worst.l1.misses() as f64 / misses as f64)
            )
        })
    }

    fn busiest_bank(&self) -> Option<String> {
        let (loads, share) = (&self.seen.l1.bank_loads, self.share(&[Cause::BankConflict]));
        let (bank, &most) = loads.iter().enumerate().rev().max_by_key(|&(_, load)| load)?;
        let ratio = most as f64 * loads.len() as f64 / loads.iter().sum::<u64>().max(1) as f64;
        (share >= 5.0 * SLIGHT).then(|| {
            let load = match ratio > 1.5 {
                true => format!("L1 bank {bank} gets {} times the mean load", rounded(ratio)),
                false => {
                    "The load is even over the run, so cores crowd one bank at a time or the banks are too few".into()
                }
            };
            format!("Bank conflicts take {} of the GPEs' cycles. {load}.", percent(share))
        })
    }

    fn imbalance(&self) -> Option<String> {
        let gpes = &self.cost.total.core_stalls[..self.cost.gpes];
        let work: Vec<u64> =
            gpes.iter().map(|stalls| stalls.total() - stalls[Cause::Queue] - stalls[Cause::Idle]).collect();
        let (gpe, &most) = work.iter().enumerate().rev().max_by_key(|&(_, work)| work)?;
        let ratio = most as f64 * work.len() as f64 / work.iter().sum::<u64>().max(1) as f64;
        (ratio > 1.25)
            .then(|| format!("The work is uneven: GPE {gpe} is busy {} times as long as the mean.", rounded(ratio)))
    }

    fn bandwidth(&self) -> Option<String> {
        let (machine, total) = (&self.cost.machine, &self.cost.total);
        let used = total.memory_gb_s / (machine.memory.channel_peak_gb_s() * machine.memory.channels as f64);
        (self.share(&[Cause::Memory]) >= 10.0 * SLIGHT).then(|| match used > 0.5 {
            true => format!("Memory's channels are {} busy, so more bandwidth would help.", percent(used.min(1.0))),
            false => format!(
                "Memory's channels are {} busy on average, so its latency matters more than its bandwidth.",
                percent(used)
            ),
        })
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

    fn prefetches(&self) -> Option<String> {
        let prefetches = self.cost.total.counts.prefetches;
        let [useful, late, useless] = [prefetches.useful, prefetches.late, prefetches.useless]
            .map(|part| percent(part as f64 / prefetches.issued as f64));
        let issued = count(prefetches.issued);
        (prefetches.issued > 0)
            .then(|| format!("Of {issued} prefetches, {useful} were useful, {late} late and {useless} useless."))
    }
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
