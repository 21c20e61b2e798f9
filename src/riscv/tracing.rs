//! Tells a trace recorder which blocks run.

use std::sync::Arc;

use super::block::{Block, Timed};
use crate::program::{BlockRun, Chunk, Site, TracedInstruction};

impl Block {
    /// Notes in `chunk`, if that is being recorded, that the block has run and has branched to `taken_to` or not.
    #[inline(always)]
    pub fn log(&self, chunk: &mut Chunk, taken_to: Option<u64>) {
        if let Some(log) = &mut chunk.blocks {
            let block = self.traced.get_or_init(|| self.describe()).clone();
            log.push(BlockRun { block, taken_to: taken_to.map(Site::at) });
        }
    }

    #[cold]
    fn describe(&self) -> Arc<[TracedInstruction]> {
        let target = self.fixed_targets()[1].map(Site::at);
        let describe = |&Timed { instruction, pc, .. }: &Timed| TracedInstruction {
            transfer: instruction.transfer(),
            target: instruction.transfer().and(target),
            ..TracedInstruction::new(
                Site::at(pc),
                instruction.operation(pc),
                instruction.access_size().map(|size| size as u8),
            )
        };
        self.instructions.iter().map(describe).collect()
    }
}
