//! Energy and area: a count times a unit cost for each component.

mod activity;
mod estimate;
mod scaling;

use estimate::Breakdown;
pub use estimate::{CostItem, Estimate};
pub use scaling::FASTEST_ESTIMATED_MHZ;
use scaling::Scaling;

use super::{CacheConfig, Config, CoreModel, Counts, MemoryCounts, Provenance};
use crate::program::{Cycle, Mode, WORD};

/// A key under `energy` or `area`, and its value.
macro_rules! cost {
    ($config:ident.$table:ident.$key:ident) => {
        (concat!(stringify!($table), ".", stringify!($key)), $config.$table.$key)
    };
}

impl Config {
    /// The area of the whole chip, in mm². There is none past [`FASTEST_ESTIMATED_MHZ`].
    pub fn area_mm2(&self) -> Option<f64> {
        Some(self.area_estimate()?.total)
    }

    /// The same, item by item.
    pub fn area_estimate(&self) -> Option<Estimate> {
        Some(self.area(self.scaling()?))
    }

    /// For a chip without an estimate.
    pub(crate) fn why_no_estimates() -> String {
        format!("no estimate of energy or area past {FASTEST_ESTIMATED_MHZ} MHz, where the voltage curve ends")
    }

    /// Whether this chip needs more hardware than `other`.
    pub(super) fn is_larger_than(&self, other: &Self) -> bool {
        self.area(Scaling::NONE).total > other.area(Scaling::NONE).total
    }

    fn scaling(&self) -> Option<Scaling> {
        Some(Scaling::of_clock(self.clock_mhz)? * Scaling::of_process(self.process_nm)?)
    }

    fn area(&self, scaling: Scaling) -> Estimate {
        let mut breakdown = self.logic_area(scaling);
        for cache in [self.l1, self.l2] {
            let level = cache.level.name;
            breakdown.add(
                format!("{} banks", level.to_uppercase()),
                banks_of(&cache),
                (&format!("{level}.area_mm2"), cache.area_mm2),
            );
        }
        breakdown.total()
    }

    /// The energy of a job with these `counts`, in joules. The whole chip leaks meanwhile, in use or not.
    pub fn energy_estimate(&self, counts: &Counts) -> Option<Estimate> {
        let (mut breakdown, activity, seconds) =
            (Breakdown::new(self, self.scaling()?), counts.activity, self.seconds(counts.cycles));
        let custom_pj = activity.custom_fj as f64 / 1000.0 / activity.custom.max(1) as f64;
        let [l1_ports, l2_ports] = self.crossbars().map(|crossbar| (crossbar.inputs + crossbar.outputs) as u64);
        for (component, count, key) in [
            ("instructions", counts.instructions, cost!(self.energy.instruction_pj)),
            ("integer operations", activity.int, cost!(self.energy.int_pj)),
            ("integer multiplications", activity.int_mul, cost!(self.energy.int_mul_pj)),
            ("integer divisions", activity.int_div, cost!(self.energy.int_div_pj)),
            ("float additions", activity.float_add, cost!(self.energy.float_add_pj)),
            ("float multiplications", activity.float_mul, cost!(self.energy.float_mul_pj)),
            ("float divisions", activity.float_div, cost!(self.energy.float_div_pj)),
            ("square roots", activity.float_sqrt, cost!(self.energy.float_sqrt_pj)),
            ("custom instructions", activity.custom, ("core.extension.energy_pj", custom_pj)),
            ("queue, stack and sync words", activity.words, cost!(self.energy.word_pj)),
            (
                "snoops",
                counts.coherence.requests + counts.coherence.evictions + counts.coherence.snoops,
                cost!(self.energy.snoop_pj),
            ),
            ("L1 crossbars (bits × ports)", activity.l1_crossbar_bits * l1_ports, cost!(self.energy.crossbar_pj)),
            ("L2 crossbar (bits × ports)", activity.l2_crossbar_bits * l2_ports, cost!(self.energy.crossbar_pj)),
        ] {
            breakdown.add(component, count as f64, key);
        }
        for (cache, reads, writes) in
            [(self.l1, activity.l1_reads, activity.l1_writes), (self.l2, activity.l2_reads, activity.l2_writes)]
        {
            let (level, name) = (cache.level.name, cache.level.name.to_uppercase());
            breakdown.add(format!("{name} reads"), reads as f64, (&format!("{level}.read_pj"), cache.read_pj));
            breakdown.add(format!("{name} writes"), writes as f64, (&format!("{level}.write_pj"), cache.write_pj));
            let bank_seconds = banks_of(&cache) * seconds;
            breakdown.add(
                format!("{name} leakage (banks × s)"),
                bank_seconds,
                (&format!("{level}.leakage_mw"), cache.leakage_mw),
            );
        }
        breakdown.add(
            "other leakage (mm² at 40 nm × s)",
            self.logic_area(Scaling::NONE).total().total * seconds,
            cost!(self.energy.leakage_mw),
        );
        // Memory is off the chip, with a supply and a process of its own.
        breakdown.scaling = Scaling::NONE;
        self.add_memory_energy(&mut breakdown, counts.memory);
        Some(breakdown.total())
    }

    fn add_memory_energy(&self, breakdown: &mut Breakdown, counts: MemoryCounts) {
        let Some(dram) = self.memory.dram() else {
            let bits = (counts.reads + counts.writes) * 8 * self.line_size as u64;
            return breakdown.add("memory (bits)", bits as f64, cost!(self.energy.memory_pj));
        };
        let source = || Provenance {
            text: dram.energy_source.as_deref().unwrap_or("the DRAM standard's assumption").into(),
            is_assumed: dram.energy_source.is_none(),
        };
        let (bits, activations) =
            (counts.bursts * 8 * dram.burst_size as u64, counts.row_misses + counts.row_conflicts);
        breakdown.add_from("memory (bits)", bits as f64, ("bit_pj", dram.bit_pj), source);
        breakdown.add_from("DRAM activations", activations as f64, ("activation_pj", dram.activation_pj), source);
    }

    /// All but the banks.
    fn logic_area(&self, scaling: Scaling) -> Breakdown<'_> {
        const ADDRESS_BITS: usize = 64;
        let (mut breakdown, gpes, cores) = (Breakdown::new(self, scaling), self.gpes(), self.gpes() + self.tiles);
        let [l1_points, l2_points] = self.crossbars().map(|bar| bar.copies * bar.inputs * bar.outputs * bar.width);
        // We assume 48 bits of address and state, and one for each word of the line.
        let mshr_bits = 48 + self.line_size.div_ceil(WORD);
        let mshrs = self.tiles * self.l1.banks * self.l1.mshrs + self.l2.banks * self.l2.mshrs;
        // An access under way has its address, and a buffered store 8 bytes of data too.
        let pipelined_cores = if self.core.model == CoreModel::Pipelined { cores } else { 0 };
        let access_bits = self.core.outstanding * ADDRESS_BITS + self.core.store_buffer * (ADDRESS_BITS + 64);
        let prefetcher_bits = |cache: &CacheConfig| {
            let queues = cache.banks_per_cache() * cache.prefetch_queue * ADDRESS_BITS;
            self.prefetcher_of(cache).map_or(0, |prefetcher| cache.caches() * (prefetcher.bits() + queues))
        };
        for (component, count, key) in [
            ("cores", cores, cost!(self.area.core_um2)),
            ("integer adders", cores, cost!(self.area.int_um2)),
            ("integer multipliers", cores, cost!(self.area.int_mul_um2)),
            ("float adders", gpes, cost!(self.area.float_add_um2)),
            ("float multipliers", gpes, cost!(self.area.float_mul_um2)),
            ("custom units", gpes, ("core.extension.area_um2", self.core.extension.area_um2)),
            ("L1 crossbars (crosspoints)", l1_points, cost!(self.area.crosspoint_um2)),
            ("L2 crossbar (crosspoints)", l2_points, cost!(self.area.crosspoint_um2)),
            ("queues (bits)", 2 * gpes * self.queue.depth * 8 * WORD, cost!(self.area.buffer_um2)),
            ("load and store buffers (bits)", pipelined_cores * access_bits, cost!(self.area.buffer_um2)),
            ("MSHRs (bits)", mshrs * mshr_bits, cost!(self.area.buffer_um2)),
            ("prefetchers (bits)", prefetcher_bits(&self.l1) + prefetcher_bits(&self.l2), cost!(self.area.buffer_um2)),
            ("snoop filter (bits)", self.snoop_filter_bits(), cost!(self.area.snoop_filter_um2)),
        ] {
            breakdown.add(component, count as f64, key);
        }
        let share = self.area.bandwidth_share;
        let controllers = self.memory.channels as f64 * (1.0 - share + share * self.memory.channel_peak_gb_s() / 8.0);
        breakdown.add("memory controllers (as of 8 GB/s)", controllers, cost!(self.area.channel_um2));
        breakdown
    }

    /// We assume an entry for each line of L1: a tag of 32 bits, its cache's number, and 3 bits of state.
    fn snoop_filter_bits(&self) -> usize {
        let (caches, lines) = (self.l1.caches(), self.l1.capacity() / self.line_size);
        let entry = 32 + caches.next_power_of_two().ilog2() as usize + 3;
        if self.l1.mode == Mode::Coherent { caches * lines * entry } else { 0 }
    }

    /// Before L1 and before L2. A private L2 has a small one in each tile.
    fn crossbars(&self) -> [Crossbar; 2] {
        let l2_copies = if self.l2.mode.is_divided() { self.tiles } else { 1 };
        [
            Crossbar {
                copies: if self.l1.mode.is_divided() { 0 } else { self.tiles },
                inputs: self.gpes_per_tile + 1,
                outputs: self.l1.banks,
                width: width_for(self.l1.level.width, [(1, self.l1.read_cycles), (2, self.l1.write_cycles)]),
            },
            Crossbar {
                copies: l2_copies,
                inputs: self.tiles * self.l1.banks / l2_copies,
                outputs: self.l2.banks_per_cache(),
                width: width_for(self.l2.level.width, [(5, self.l1.fill_cycles), (5, self.l2.write_cycles)]),
            },
        ]
    }
}

struct Crossbar {
    copies: usize,
    inputs: usize,
    outputs: usize,
    /// In bits.
    width: usize,
}

/// A crossbar of `bits` takes the first of each pair of cycles, in one direction and the other. We assume that one which
/// takes the second is wider or narrower in proportion, and that 0 cycles cost as much as half of one.
fn width_for(bits: usize, directions: [(Cycle, Cycle); 2]) -> usize {
    let [up, down] = directions.map(|(usual, actual)| (bits * usual as usize).div_ceil((2 * actual as usize).max(1)));
    up + down
}

fn banks_of(cache: &CacheConfig) -> f64 {
    if cache.mode.has_banks() { (cache.level.copies * cache.banks) as f64 } else { 0.0 }
}
