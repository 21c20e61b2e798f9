//! How cores talk: queues, the barrier, the synchronisation scratchpad, and flushes.

use std::ops::Range;

use super::core::NEXT;
use super::{Array, Core, Probe, Queue, SyncArray, Wait, blocks};

blocks! {
    PUSH { Push }
    POP { Pop -> word }
    SYNC { Sync -> word }
    BARRIER { Barrier }
    FLUSH { Flush }
    INVALIDATE { Invalidate }
}

/// Talking to other cores.
impl<P: Probe> Core<'_, P> {
    /// Adds `word` to a queue. An LCP pushes to its GPEs' work queues, and a GPE to its own status queue.
    pub async fn push(&mut self, queue: Queue, word: u32) {
        let (sender, receiver) = queue.ends(self.target());
        assert_eq!(self.id(), sender, "this core cannot push to {queue}");
        self.record(&PUSH, queue.0 as u64, 0, 0);
        self.shared.push(queue, word, receiver);
        self.end_chunk().await;
    }

    /// Takes the next word from a queue, and waits if there is none.
    pub async fn pop(&mut self, queue: Queue) -> u32 {
        assert_eq!(self.id(), queue.ends(self.target()).1, "this core cannot pop from {queue}");
        self.end_chunk().await;
        self.record(&POP, queue.0 as u64, 0, 0);
        loop {
            if let Some(word) = self.shared.pop(queue) {
                return word;
            }
            self.shared.block(self.id(), Wait::Word(queue));
            self.pause().await;
        }
    }

    /// Waits until every LCP has come here. For LCPs only.
    pub async fn barrier(&mut self) {
        assert!(self.id() >= self.target().gpes, "only LCPs meet at the barrier");
        self.run(&BARRIER);
        self.shared.arrive(self.id());
        self.pause().await;
    }

    /// Waits until every core has come here. GPEs report to their LCP, and the LCPs meet at the barrier.
    pub async fn meet_all(&mut self) {
        if self.id() < self.target().gpes {
            self.push(Queue::status(self.id()), 0).await;
            self.pop(Queue::work(self.id())).await;
            return;
        }
        let gpes = self.tile_gpes();
        for gpe in gpes.clone() {
            self.pop(Queue::status(gpe)).await;
            self.repeat(&NEXT, gpe + 1 < gpes.end);
        }
        if self.target().tiles() > 1 {
            self.barrier().await;
        }
        for gpe in gpes.clone() {
            self.push(Queue::work(gpe), 0).await;
            self.repeat(&NEXT, gpe + 1 < gpes.end);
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

    /// Makes this core's stores to `array[range]` visible to other caches. Free where all cores share one.
    pub async fn publish<T: Copy>(&mut self, array: &Array<T>, range: Range<usize>) {
        if !self.target().is_coherent() {
            self.release().await;
            self.for_each_line(&FLUSH, array.reading(range).addresses()).await;
        }
    }

    /// Drops stale copies of `array[range]`, before reading what another core has published. Free where all cores
    /// share one cache.
    pub async fn acquire<T: Copy>(&mut self, array: &Array<T>, range: Range<usize>) {
        if !self.target().is_coherent() {
            self.for_each_line(&INVALIDATE, array.reading(range).addresses()).await;
        }
    }
}
