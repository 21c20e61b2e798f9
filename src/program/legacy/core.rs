//! A kernel's handle on the core that runs it.

use std::ops::Range;

use super::execution::{Shared, suspend};
use super::{Array, Block, CoreId, Op, Probe, Span, Topology, WORD, blocks, share};

/// Operations that a core records before it hands them over; few enough to stay in the host's L1.
const OPS_PER_TURN: usize = 512;

blocks! {
    pub(super) NEXT { Int -> i; Branch(i) }
}

/// A GPE or an LCP. Accesses are plain calls; only queues, barriers and loops await.
pub struct Core<'a, P: Probe> {
    id: CoreId,
    pub(super) probe: P,
    pub(super) shared: &'a Shared<'a, P>,
    /// What its scratchpad holds.
    pub(super) held: Vec<Span>,
}

/// Where the core is.
impl<'a, P: Probe> Core<'a, P> {
    pub(super) fn start(id: CoreId, shared: &'a Shared<'a, P>) -> Self {
        Self { id, probe: shared.probe.take(), shared, held: Vec::new() }
    }

    pub(super) fn finish(self) {
        self.shared.probe.set(self.probe);
    }

    /// Its number. GPEs count from 0 across the tiles.
    pub fn id(&self) -> CoreId {
        self.id
    }

    /// The cores that run the kernel.
    pub fn target(&self) -> Topology {
        self.shared.target
    }

    /// The tile that it lies on.
    pub fn tile(&self) -> usize {
        self.target().tile_of(self.id)
    }

    /// The GPEs of its tile.
    pub fn tile_gpes(&self) -> Range<usize> {
        self.target().gpes_of(self.tile())
    }

    /// This GPE's part of `0..total`, when all GPEs take an even share.
    pub fn share(&self, total: usize) -> Range<usize> {
        share(0..total, self.target().gpes, self.id)
    }

    /// Moves the user's progress bar, at no simulated cost. GPE 0 speaks for all.
    pub fn progress(&self, done: usize, total: usize) {
        if self.id == 0 {
            (self.shared.progress)(done, total);
        }
    }
}

/// Computing.
impl<P: Probe> Core<'_, P> {
    /// Runs a block that touches no memory, and whose branches are not taken.
    #[inline(always)]
    pub fn run(&mut self, block: &'static Block) {
        self.record(block, 0, 0, 0);
    }

    /// Runs the test of an `if`, and returns `condition`. The block's last branch skips the body unless it holds.
    #[inline(always)]
    pub fn branch(&mut self, block: &'static Block, condition: bool) -> bool {
        self.record(block, (!condition).into(), 0, 0);
        condition
    }

    /// Runs the end of a loop, and returns `again`. The block's last branch jumps back if it holds.
    #[inline(always)]
    pub fn repeat(&mut self, block: &'static Block, again: bool) -> bool {
        self.record(block, again.into(), 0, 0);
        again
    }

    /// Runs a block that loads `array[index]`, one `Load` per word.
    #[inline(always)]
    pub fn load<T: Copy>(&mut self, block: &'static Block, array: &Array<T>, index: usize) -> T {
        let value = array.cell(index).get();
        self.record(block, array.address_of(index), size_of::<T>(), 0);
        value
    }

    /// Runs a block that stores `array[index]`, one `Store` per word.
    #[inline(always)]
    pub fn store<T: Copy>(&mut self, block: &'static Block, array: &Array<T>, index: usize, value: T) {
        array.cell(index).set(value);
        self.record(block, array.address_of(index), 0, size_of::<T>());
    }

    /// Runs `body` for each index of `range`, and after each the block `next`, which steps the loop.
    #[inline(always)]
    pub async fn for_each(
        &mut self,
        range: Range<usize>,
        next: &'static Block,
        mut body: impl FnMut(&mut Self, usize),
    ) {
        self.fold(range, next, (), |core, (), i| body(core, i)).await;
    }

    /// As [`for_each`](Self::for_each), with a few registers of `state` carried through the loop.
    #[inline(always)]
    pub async fn fold<S>(
        &mut self,
        range: Range<usize>,
        next: &'static Block,
        state: S,
        mut body: impl FnMut(&mut Self, S, usize) -> S,
    ) -> S {
        self.fold_by(range, next, state, &mut body).await
    }

    /// It borrows `body`, which a second reference would keep the compiler from inlining.
    #[inline(always)]
    pub(super) async fn fold_by<S>(
        &mut self,
        Range { mut start, end }: Range<usize>,
        next: &'static Block,
        mut state: S,
        body: &mut impl FnMut(&mut Self, S, usize) -> S,
    ) -> S {
        while start < end {
            let stop = end.min(start.saturating_add(P::CHUNK));
            state = self.run_chunk(start..stop, end, next, state, body);
            start = stop;
            self.end_chunk().await;
        }
        state
    }

    /// A function of its own, so that the compiler keeps the loop in registers and not in the future.
    #[inline(never)]
    fn run_chunk<S>(
        &mut self,
        chunk: Range<usize>,
        end: usize,
        next: &'static Block,
        state: S,
        body: &mut impl FnMut(&mut Self, S, usize) -> S,
    ) -> S {
        chunk.fold(state, |state, i| {
            let state = body(self, state, i);
            self.repeat(next, i + 1 < end);
            state
        })
    }

    /// Runs `block` for each line that holds a byte of `addresses`.
    pub(super) async fn for_each_line(&mut self, block: &'static Block, addresses: Range<u64>) {
        let line_size = self.target().line_size as u64;
        let first = addresses.start / line_size;
        let lines = if addresses.is_empty() { 0 } else { (addresses.end.div_ceil(line_size) - first) as usize };
        self.for_each(0..lines, &NEXT, |core, n| core.record(block, (first + n as u64) * line_size, 0, 0)).await;
    }

    /// The check costs nothing at run time, since both sides are constants.
    #[inline(always)]
    pub(super) fn record(&mut self, block: &'static Block, operand: u64, loaded: usize, stored: usize) {
        assert!(
            block.loads * WORD == loaded && block.stores * WORD == stored,
            "block {} must declare one Load or Store for each word that it moves",
            block.name()
        );
        self.probe.record(Op { block, operand });
    }

    /// Lets the recorded operations be timed, so that their buffer stays small.
    ///
    /// Loops and queues do it for you. Call it in a long loop that has neither.
    #[inline(always)]
    pub async fn end_chunk(&mut self) {
        if self.has_full_chunk() {
            self.shared.wake(self.id);
            self.pause().await;
        }
    }

    /// Whether [`end_chunk`](Self::end_chunk) would pause.
    #[inline(always)]
    pub(crate) fn has_full_chunk(&self) -> bool {
        self.probe.ops().len() >= OPS_PER_TURN
    }

    pub(super) async fn pause(&mut self) {
        self.shared.probe.set(std::mem::take(&mut self.probe));
        suspend().await;
        self.probe = self.shared.probe.take();
    }
}
