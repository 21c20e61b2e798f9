//! Copies to and from a GPE's scratchpad. Where L1 is a cache, all of this costs nothing.

use std::ops::Range;

use super::{Array, Block, Core, Probe, blocks};

blocks! {
    COPY_IN { CopyIn }
    COPY_OUT { CopyOut }
    DISCARD { Discard }
}

/// Elements of an array that a loop is about to use.
#[derive(Clone, Debug)]
pub struct Span {
    range: Range<usize>,
    base: u64,
    element_size: usize,
    is_written: bool,
}

impl<T: Copy> Array<T> {
    /// Elements that will only be read.
    pub fn reading(&self, range: Range<usize>) -> Span {
        Span { range, base: self.address_of(0), element_size: size_of::<T>(), is_written: false }
    }

    /// Elements that may also be written.
    pub fn updating(&self, range: Range<usize>) -> Span {
        Span { is_written: true, ..self.reading(range) }
    }
}

impl Span {
    pub(super) fn addresses(&self) -> Range<u64> {
        let address = |index: usize| self.base.wrapping_add((index * self.element_size) as u64);
        address(self.range.start)..address(self.range.end)
    }
}

/// Using the scratchpad.
impl<P: Probe> Core<'_, P> {
    /// Copies `spans` into the scratchpad, if it is empty and they fit. Returns whether it did.
    ///
    /// They stay until [`release`](Self::release), [`publish`](Self::publish) or the end of the kernel.
    pub async fn hold(&mut self, spans: &[Span]) -> bool {
        let line_size = self.target().line_size as u64;
        let lines = |span: &Span| span.addresses().end.div_ceil(line_size) - span.addresses().start / line_size;
        let room = self.room() as u64;
        if room == 0 || spans.iter().map(lines).sum::<u64>() * line_size > room {
            return false;
        }
        for span in spans {
            self.for_each_line(&COPY_IN, span.addresses()).await;
        }
        self.held = spans.into();
        true
    }

    /// Copies out what may have been written, and empties the scratchpad.
    pub async fn release(&mut self) {
        if self.held.is_empty() {
            return;
        }
        for span in std::mem::take(&mut self.held).into_iter().filter(|span| span.is_written) {
            self.for_each_line(&COPY_OUT, span.addresses()).await;
        }
        self.run(&DISCARD);
    }

    /// As [`fold`](Self::fold), over the range that all `spans` have. An empty scratchpad takes them a tile at a time.
    #[inline(always)]
    pub async fn stream<S, const ARRAYS: usize>(
        &mut self,
        spans: [Span; ARRAYS],
        next: &'static Block,
        mut state: S,
        mut body: impl FnMut(&mut Self, S, usize) -> S,
    ) -> S {
        // Each span may begin and end in the middle of a line.
        let room = self.room().saturating_sub(2 * ARRAYS * self.target().line_size);
        let tile_size = if room > 0 { room / spans.iter().map(|span| span.element_size).sum::<usize>() } else { 0 };
        let Range { mut start, end } = spans[0].range;
        while start < end {
            let tile = start..if tile_size > 0 { end.min(start + tile_size) } else { end };
            start = tile.end;
            if tile_size > 0 {
                self.hold(&spans.clone().map(|span| Span { range: tile.clone(), ..span })).await;
            }
            state = self.fold_by(tile, next, state, &mut body).await;
            if tile_size > 0 {
                self.release().await;
            }
        }
        state
    }

    /// Bytes that a hold may take. An LCP has no scratchpad, and nor has the host.
    #[inline(always)]
    fn room(&self) -> usize {
        let is_free = P::IS_TIMED && self.held.is_empty() && self.id() < self.target().gpes;
        if is_free { self.target().scratchpad_size } else { 0 }
    }
}
