//! Energy and area: a count times a unit cost for each component.

mod activity;

use serde::Serialize;

use super::{CacheConfig, Config, Counts, Provenance};
use crate::program::WORD;

/// An estimate in joules or in mm², and what it is made of.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// Of all items.
    pub total: f64,
    /// The share of the total whose unit costs are assumptions or the user's own, from 0 to 1.
    pub assumed_share: f64,
    /// Those that cost anything.
    pub items: Vec<CostItem>,
}

/// One component of an [`Estimate`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CostItem {
    /// What is counted.
    pub component: String,
    /// How much of it there is.
    pub count: f64,
    /// The machine's key that holds the unit cost, and ends in its unit.
    pub key: String,
    /// Its value.
    pub unit_cost: f64,
    /// Where that comes from.
    pub source: Provenance,
    /// Count times unit cost, in joules or mm².
    pub amount: f64,
}

/// A key under `energy` or `area`, and its value.
macro_rules! cost {
    ($config:ident.$table:ident.$key:ident) => {
        (concat!(stringify!($table), ".", stringify!($key)), $config.$table.$key)
    };
}

/// Collects items.
struct Breakdown<'a>(&'a Config, Vec<CostItem>);

impl Breakdown<'_> {
    fn add(&mut self, component: impl Into<String>, count: f64, (key, unit_cost): (&str, f64)) {
        let scale = match key.rsplit('_').next() {
            Some("pj") => 1e-12,
            Some("um2") => 1e-6,
            Some("mw") => 1e-3,
            _ => 1.0,
        };
        let (component, amount) = (component.into(), count * unit_cost * scale);
        if amount > 0.0 {
            self.1.push(CostItem {
                component,
                count,
                key: key.into(),
                unit_cost,
                source: self.0.provenance(key),
                amount,
            });
        }
    }

    fn total(self) -> Estimate {
        let sum = |assumed_only: bool| -> f64 {
            self.1
                .iter()
                .filter(|item| item.source.is_assumed || !assumed_only)
                .fold(0.0, |sum, item| sum + item.amount)
        };
        let total = sum(false);
        Estimate { total, assumed_share: if total > 0.0 { sum(true) / total } else { 0.0 }, items: self.1 }
    }
}

impl Config {
    /// The area of the whole chip, in mm².
    pub fn area_mm2(&self) -> f64 {
        self.area_estimate().total
    }

    /// The same, item by item.
    pub fn area_estimate(&self) -> Estimate {
        let mut breakdown = self.logic_area();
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
    pub fn energy_estimate(&self, counts: &Counts) -> Estimate {
        let (mut breakdown, activity, seconds) =
            (Breakdown(self, Vec::new()), counts.activity, self.seconds(counts.cycles));
        let [l1_ports, l2_ports] = self.crossbars().map(|crossbar| (crossbar.inputs + crossbar.outputs) as u64);
        for (component, count, key) in [
            ("instructions", counts.instructions, cost!(self.energy.instruction_pj)),
            ("integer operations", activity.int, cost!(self.energy.int_pj)),
            ("integer multiplications", activity.int_mul, cost!(self.energy.int_mul_pj)),
            ("float additions", activity.float_add, cost!(self.energy.float_add_pj)),
            ("float multiplications", activity.float_mul, cost!(self.energy.float_mul_pj)),
            ("float divisions", activity.float_div, cost!(self.energy.float_div_pj)),
            ("queue, stack and sync words", activity.words, cost!(self.energy.word_pj)),
            ("L1 crossbars (bits × ports)", activity.l1_crossbar_bits * l1_ports, cost!(self.energy.crossbar_pj)),
            ("L2 crossbar (bits × ports)", activity.l2_crossbar_bits * l2_ports, cost!(self.energy.crossbar_pj)),
            (
                "memory (bits)",
                (counts.memory.reads + counts.memory.writes) * 8 * self.line_size as u64,
                cost!(self.energy.memory_pj),
            ),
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
            "other leakage (mm² × s)",
            self.logic_area().total().total * seconds,
            cost!(self.energy.leakage_mw),
        );
        breakdown.total()
    }

    /// All but the banks.
    fn logic_area(&self) -> Breakdown<'_> {
        const ADDRESS_BITS: usize = 64;
        let (mut breakdown, gpes, cores) = (Breakdown(self, Vec::new()), self.gpes(), self.gpes() + self.tiles);
        let [l1_points, l2_points] = self.crossbars().map(|bar| bar.copies * bar.inputs * bar.outputs * bar.width);
        let mshrs = self.tiles * self.l1.banks * self.l1.mshrs + self.l2.banks * self.l2.mshrs;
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
            ("L1 crossbars (crosspoints)", l1_points, cost!(self.area.crosspoint_um2)),
            ("L2 crossbar (crosspoints)", l2_points, cost!(self.area.crosspoint_um2)),
            ("queues (bits)", 2 * gpes * self.queue.depth * 8 * WORD, cost!(self.area.buffer_um2)),
            ("MSHRs (bits)", mshrs * ADDRESS_BITS, cost!(self.area.buffer_um2)),
            ("prefetchers (bits)", prefetcher_bits(&self.l1) + prefetcher_bits(&self.l2), cost!(self.area.buffer_um2)),
            ("memory controllers", self.memory.channels, cost!(self.area.channel_um2)),
        ] {
            breakdown.add(component, count as f64, key);
        }
        breakdown
    }

    /// Before L1 and before L2. A private L2 has a small one in each tile.
    fn crossbars(&self) -> [Crossbar; 2] {
        let l2_copies = if self.l2.mode.is_divided() { self.tiles } else { 1 };
        [
            Crossbar {
                copies: if self.l1.mode.is_divided() { 0 } else { self.tiles },
                inputs: self.gpes_per_tile + 1,
                outputs: self.l1.banks,
                width: self.l1.level.width,
            },
            Crossbar {
                copies: l2_copies,
                inputs: self.tiles * self.l1.banks / l2_copies,
                outputs: self.l2.banks_per_cache(),
                width: self.l2.level.width,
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

fn banks_of(cache: &CacheConfig) -> f64 {
    if cache.mode.has_banks() { (cache.level.copies * cache.banks) as f64 } else { 0.0 }
}
