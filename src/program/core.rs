//! A kernel's handle on the core that runs it.

use std::ops::Range;

use super::execution::{Shared, suspend};
use super::{Array, Block, CoreId, Op, Probe, Queue, SyncArray, Target, WORD, Wait, blocks, share};

/// Loop iterations between two chances to hand the recorded operations over.
const CHUNK: usize = 32;
/// Operations that a core records before it hands them over; few enough to stay in the host's L1.
const OPS_PER_TURN: usize = 256;

blocks! {
    PUSH { Push }
    POP { Pop -> word }
    SYNC { Sync -> word }
    BARRIER { Barrier }
    FLUSH { Flush }
    INVALIDATE { Invalidate }
    NEXT { Int -> i; Branch(i) }
}

/// A GPE or an LCP. Accesses are plain calls; only queues, barriers and loops await.
pub struct Core<'a, P: Probe> {
    id: CoreId,
    probe: P,
    shared: &'a Shared<'a, P>,
}

/// Where the core is.
impl<'a, P: Probe> Core<'a, P> {
    pub(super) fn start(id: CoreId, shared: &'a Shared<'a, P>) -> Self {
        Self { id, probe: shared.probe.take(), shared }
    }

    pub(super) fn finish(self) {
        self.shared.probe.set(self.probe);
    }

    /// Its number. GPEs count from 0 across the tiles.
    pub fn id(&self) -> CoreId {
        self.id
    }

    /// The cores that run the kernel.
    pub fn target(&self) -> Target {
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
    /// Runs a block that touches no memory.
    #[inline(always)]
    pub fn run(&mut self, block: &'static Block) {
        self.record(block, 0, 0, 0);
    }

    /// Runs a block whose last branch tests `condition`, and returns the condition.
    #[inline(always)]
    pub fn branch(&mut self, block: &'static Block, condition: bool) -> bool {
        self.record(block, condition.into(), 0, 0);
        condition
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
        mut state: S,
        mut body: impl FnMut(&mut Self, S, usize) -> S,
    ) -> S {
        let Range { mut start, end } = range;
        while start < end {
            let stop = end.min(start + CHUNK);
            state = (start..stop).fold(state, |state, i| {
                let state = body(self, state, i);
                self.branch(next, i + 1 < end);
                state
            });
            start = stop;
            self.end_chunk().await;
        }
        state
    }

    /// The check costs nothing at run time, since both sides are constants.
    #[inline(always)]
    fn record(&mut self, block: &'static Block, operand: u64, loaded: usize, stored: usize) {
        assert!(
            block.loads * WORD == loaded && block.stores * WORD == stored,
            "block {} must declare one Load or Store for each word that it moves",
            block.name()
        );
        self.probe.record(Op { block, operand });
    }

    /// Keeps the buffer of operations small, however long the kernel runs.
    #[inline(always)]
    async fn end_chunk(&mut self) {
        if self.probe.ops().len() >= OPS_PER_TURN {
            self.shared.wake(self.id);
            self.pause().await;
        }
    }

    async fn pause(&mut self) {
        self.shared.probe.set(std::mem::take(&mut self.probe));
        suspend().await;
        self.probe = self.shared.probe.take();
    }
}

/// Talking to other cores.
impl<P: Probe> Core<'_, P> {
    /// Adds `word` to a queue. An LCP pushes to its GPEs' work queues, and a GPE to its own status queue.
    pub async fn push(&mut self, queue: Queue, word: u32) {
        assert_eq!(self.id, self.ends_of(queue).0, "this core cannot push to {queue}");
        self.record(&PUSH, queue.0 as u64, 0, 0);
        self.shared.push(queue, word, self.ends_of(queue).1);
        self.end_chunk().await;
    }

    /// Takes the next word from a queue, and waits if there is none.
    pub async fn pop(&mut self, queue: Queue) -> u32 {
        assert_eq!(self.id, self.ends_of(queue).1, "this core cannot pop from {queue}");
        self.end_chunk().await;
        self.record(&POP, queue.0 as u64, 0, 0);
        loop {
            if let Some(word) = self.shared.pop(queue) {
                return word;
            }
            self.shared.block(self.id, Wait::Word(queue));
            self.pause().await;
        }
    }

    /// The core that pushes to `queue`, and the one that pops.
    fn ends_of(&self, queue: Queue) -> (CoreId, CoreId) {
        let (gpe, target) = (queue.gpe(), self.target());
        let lcp = target.gpes + target.tile_of(gpe);
        if queue.is_work() { (lcp, gpe) } else { (gpe, lcp) }
    }

    /// Waits until every LCP has come here. For LCPs only.
    pub async fn barrier(&mut self) {
        assert!(self.id >= self.target().gpes, "only LCPs meet at the barrier");
        self.run(&BARRIER);
        self.shared.arrive(self.id);
        self.pause().await;
    }

    /// Waits until every core has come here. GPEs report to their LCP, and the LCPs meet at the barrier.
    pub async fn meet_all(&mut self) {
        if self.id < self.target().gpes {
            self.push(Queue::status(self.id), 0).await;
            self.pop(Queue::work(self.id)).await;
            return;
        }
        let gpes = self.tile_gpes();
        for gpe in gpes.clone() {
            self.pop(Queue::status(gpe)).await;
            self.branch(&NEXT, gpe + 1 < gpes.end);
        }
        if self.target().tiles() > 1 {
            self.barrier().await;
        }
        for gpe in gpes.clone() {
            self.push(Queue::work(gpe), 0).await;
            self.branch(&NEXT, gpe + 1 < gpes.end);
        }
    }

    /// Reads a word of the synchronisation scratchpad.
    pub fn read_sync(&mut self, words: &SyncArray, index: usize) -> u32 {
        self.run(&SYNC);
        words.0[index].get()
    }

    /// Writes a word of the synchronisation scratchpad.
    pub fn write_sync(&mut self, words: &SyncArray, index: usize, word: u32) {
        self.run(&SYNC);
        words.0[index].set(word);
    }

    /// Makes this core's stores to `array[range]` visible to other tiles. Free on one tile.
    pub async fn publish<T: Copy>(&mut self, array: &Array<T>, range: Range<usize>) {
        self.for_each_line(&FLUSH, array, range).await;
    }

    /// Drops stale copies of `array[range]`, before reading what another tile has published. Free on one tile.
    pub async fn acquire<T: Copy>(&mut self, array: &Array<T>, range: Range<usize>) {
        self.for_each_line(&INVALIDATE, array, range).await;
    }

    async fn for_each_line<T: Copy>(&mut self, block: &'static Block, array: &Array<T>, range: Range<usize>) {
        if self.target().is_coherent() || range.is_empty() {
            return;
        }
        let line_size = self.target().line_size as u64;
        let first = array.address_of(range.start) / line_size;
        let lines = array.address_of(range.end).div_ceil(line_size) - first;
        self.for_each(0..lines as usize, &NEXT, |core, n| core.record(block, (first + n as u64) * line_size, 0, 0))
            .await;
    }
}
