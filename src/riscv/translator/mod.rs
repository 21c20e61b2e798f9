//! Turns hot regions of blocks into host code, by way of Cranelift.
//!
//! Translated code does only what is common. At an unmapped or misaligned address, a NaN or another rounding mode it
//! stops before the instruction, and the interpreter finishes the block.

mod emitter;
mod floats;
mod native;
mod region;

use super::block::{Block, BlockId};
use super::{Hart, Memory, Translation};
use crate::program::{Chunk, Needs};
use native::{Code, Entry};

/// The most instructions in a region. Compiling takes more than linear time.
const LARGEST_REGION: usize = 400;
/// Translating an instruction takes about as long as interpreting it this often.
const TRANSLATION_COST: usize = 2000;
/// A region takes in a block that has run this often.
const WARM_RUNS: u64 = 12;

/// Where translated code has stopped.
pub enum Resume {
    /// Before this block.
    At(BlockId),
    /// Before the instruction with this place in a block, which has been counted.
    Inside(BlockId, usize),
    /// After the jump that ends this block. The hart's `pc` is its target.
    AfterJump(BlockId),
}

#[derive(Default)]
pub struct Translator {
    code: Code,
    /// By block.
    entries: Vec<Option<Entry>>,
    /// The instructions that have been interpreted for want of a translation, less what translating has cost.
    credit: usize,
    /// The credit at which to try again.
    due: usize,
}

impl Translator {
    #[inline(always)]
    pub fn has(&self, id: BlockId) -> bool {
        self.entry(id).is_some()
    }

    /// Notes that a block was interpreted, and says whether that has gone on for long enough.
    ///
    /// So translating never takes much longer than the interpreting before it, and the block is likely a hot one.
    #[inline(always)]
    pub fn is_due(&mut self, id: BlockId, blocks: &[Block]) -> bool {
        if self.has(id) {
            return false;
        }
        self.credit += blocks[id as usize].instructions.len() + 2;
        self.credit > self.due.max(8 * TRANSLATION_COST)
    }

    /// The warm blocks around `root`, if there is credit for them.
    pub fn choose_region(
        &mut self,
        root: BlockId,
        blocks: &[Block],
        runs: &[u64],
        when: Translation,
    ) -> Option<Vec<BlockId>> {
        let fits = |id: BlockId| {
            let block = &blocks[id as usize];
            !block.is_special && !block.is_watched && (when == Translation::Always || runs[id as usize] >= WARM_RUNS)
        };
        let (mut region, mut size, mut visited) = (vec![root], blocks[root as usize].instructions.len(), 0);
        while let Some(&id) = region.get(visited) {
            for &(_, _, next) in &blocks[id as usize].successors {
                if size < LARGEST_REGION && fits(next) && !region.contains(&next) {
                    region.push(next);
                    size += blocks[next as usize].instructions.len();
                }
            }
            visited += 1;
        }
        let cost = if when == Translation::Always { 0 } else { size * TRANSLATION_COST };
        if !fits(root) || self.credit < cost {
            self.due = cost.max(self.credit + TRANSLATION_COST);
            return None;
        }
        (self.credit, self.due) = (self.credit - cost, 0);
        Some(region)
    }

    /// On a host for which Cranelift has no back end, this does nothing.
    pub fn translate(&mut self, region: &[BlockId], blocks: &[Block], needs: Needs, tracks_flags: bool) {
        self.entries.resize(blocks.len(), None);
        let entries =
            self.code.add(region.len(), |builder| region::write(builder, region, blocks, needs, tracks_flags));
        region.iter().zip(entries).for_each(|(&id, entry)| self.entries[id as usize] = Some(entry));
    }

    /// Runs from the block `id` on, if that has been translated. `runs` has a counter for every block.
    #[inline(always)]
    #[allow(clippy::too_many_arguments, reason = "they are all that translated code can reach")]
    pub fn run(
        &self,
        id: BlockId,
        hart: &mut Hart,
        memory: &mut Memory,
        chunk: &mut Chunk,
        runs: &mut [u64],
        fuel: &mut i64,
        cycles: &mut u64,
    ) -> Option<Resume> {
        let entry = self.entry(id)?;
        Some(self.code.call(entry, hart, memory, chunk, &mut runs[..self.entries.len()], fuel, cycles))
    }

    #[inline(always)]
    fn entry(&self, id: BlockId) -> Option<Entry> {
        self.entries.get(id as usize).copied().flatten()
    }
}
