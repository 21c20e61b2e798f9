//! Completes a run's counts from the instructions that it ran.

use crate::machine::{Activity, Config, Counts};
use crate::program::Class::{self, *};
use crate::program::{Executed, Extension, Mode, WORD};

impl Counts {
    /// Fills in all that follows from the traffic so far and the instructions `executed` by class.
    pub(in crate::machine) fn complete(&mut self, executed: &Executed, config: &Config) {
        let sum = |classes: &[Class]| executed.of(classes);
        self.instructions = executed.instructions();

        let (l1, l2, line_bits) = (self.l1, self.l2, 8 * config.line_size as u64);
        let [l1_pieces, l2_pieces] = [config.l1, config.l2].map(|cache| line_bits.div_ceil(cache.level.width as u64));
        let coherence = self.coherence;
        // We assume that an upgrade, a snoop and the notice of an eviction each carry an address of 64 bits.
        let message_bits = 64 * (coherence.upgrades + coherence.snoops + coherence.evictions);
        // Where L1 is no cache, an access that misses leaves its banks alone.
        let (l1_served, l1_fills) = match config.l1.mode.is_cache() {
            true => (l1.accesses, l2.accesses + coherence.transfers),
            false => (l1.hits, sum(&[CopyIn])),
        };
        let l1_stores = l1.stores - l2.stores;
        // Where L1 is no cache, the few accesses that are wider than a word are taken to miss.
        let words_at_l1 = |words| if matches!(config.l1.mode, Mode::Off | Mode::Scratchpad) { 0 } else { words };
        let words_moved = l1.accesses + executed.extra_words_loaded + executed.extra_words_stored;
        let l2_pieces = if config.l2.mode.has_banks() { l2_pieces } else { 0 };
        let custom = Extension::CLASSES.iter().zip(&config.core.extension.instructions);
        let custom_pj = custom.map(|(&class, instruction)| sum(&[class]) as f64 * instruction.energy_pj);
        self.activity = Activity {
            int: sum(&[Int, FloatMove, Branch, Atomic]),
            int_mul: sum(&[IntMul]),
            int_div: sum(&[IntDiv]),
            float_add: sum(&[FloatAdd, FloatMulAdd, FloatCompare]),
            float_mul: sum(&[FloatMul, FloatMulAdd]),
            float_div: sum(&[FloatDiv]),
            float_sqrt: sum(&[FloatSqrt]),
            custom: sum(&Extension::CLASSES),
            custom_fj: custom_pj.map(|pj| (pj * 1000.0).round() as u64).sum(),
            words: sum(&[Spill, Sync, Push, Pop, Barrier]),
            l1_reads: l1_served - l1_stores
                + words_at_l1(executed.extra_words_loaded)
                + (l1.write_backs_out + coherence.transfers) * l1_pieces,
            l1_writes: l1_stores + words_at_l1(executed.extra_words_stored) + l1_fills * l1_pieces,
            l2_reads: (l2.accesses - l2.stores + l2.write_backs_out) * l2_pieces,
            l2_writes: (l2.stores + l2.write_backs_in + l2.misses + self.l2_prefetches.issued) * l2_pieces,
            l1_crossbar_bits: if config.l1.mode.is_divided() { 0 } else { words_moved * 8 * WORD as u64 },
            l2_crossbar_bits: (l2.accesses + l2.write_backs_in + coherence.transfers) * line_bits + message_bits,
        };
    }
}
