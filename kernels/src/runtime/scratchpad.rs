//! Copies to and from a GPE's scratchpad, where data keeps its address. Where L1 is a cache, there are none.

use super::{Core, code, fact, line_size, operate};

/// Data that a loop is about to use.
#[derive(Clone, Copy)]
pub struct Span {
    start: usize,
    bytes: usize,
    is_written: bool,
}

impl Span {
    /// No data.
    pub const NONE: Self = Self { start: 0, bytes: 0, is_written: false };

    /// Data that will only be read.
    pub fn read<T>(data: &[T]) -> Self {
        Self { start: data.as_ptr().expose_provenance(), bytes: size_of_val(data), is_written: false }
    }

    /// Data that may also be written.
    pub fn written<T>(data: &[T]) -> Self {
        Self { is_written: true, ..Self::read(data) }
    }

    /// Grown to whole lines.
    fn in_lines(self) -> Self {
        let mask = line_size() - 1;
        let bytes = if self.bytes == 0 { 0 } else { ((self.start & mask) + self.bytes + mask) & !mask };
        Self { start: self.start & !mask, bytes, ..self }
    }

    pub(super) fn for_each_line<const CODE: u32>(self) {
        let Self { start, bytes, .. } = self.in_lines();
        let mut line = start;
        while line < start + bytes {
            operate::<CODE>(line, 0);
            line += line_size();
        }
    }
}

/// What a scratchpad holds. Dropping it copies out what may have been written, and empties the scratchpad.
#[must_use = "dropping it empties the scratchpad"]
pub struct Copies<'a, const N: usize> {
    core: &'a Core<'a>,
    spans: [Span; N],
}

impl<const N: usize> Drop for Copies<'_, N> {
    fn drop(&mut self) {
        for span in self.spans {
            if span.is_written {
                span.for_each_line::<{ code::COPY_OUT }>();
            }
        }
        operate::<{ code::DISCARD }>(0, 0);
        self.core.holds_copies.set(false);
    }
}

/// Using the scratchpad. It holds one set of copies at a time, and other accesses go to L2.
impl Core<'_> {
    /// Whether the scratchpad is empty, and `spans` fit.
    pub fn has_room_for<const N: usize>(&self, spans: [Span; N]) -> bool {
        self.room() > 0 && spans.iter().map(|span| span.in_lines().bytes).sum::<usize>() <= self.room()
    }

    /// Copies in all of `spans`, or nothing.
    pub fn copy_in_if_all_fit<const N: usize>(&self, spans: [Span; N]) -> Option<Copies<'_, N>> {
        if self.has_room_for(spans) { self.copy_in_what_fits(spans) } else { None }
    }

    /// Copies in `spans`, in order, until the scratchpad is full.
    pub fn copy_in_what_fits<const N: usize>(&self, mut spans: [Span; N]) -> Option<Copies<'_, N>> {
        let mut room = self.room();
        if room == 0 || spans.iter().all(|span| span.bytes == 0) {
            return None;
        }
        for span in &mut spans {
            *span = span.in_lines();
            span.bytes = span.bytes.min(room);
            room -= span.bytes;
            span.for_each_line::<{ code::COPY_IN }>();
        }
        self.holds_copies.set(true);
        Some(Copies { core: self, spans })
    }

    /// Visits each element of `data`, with its index. An empty scratchpad takes them a piece at a time.
    pub fn for_each<T>(&self, data: &[T], mut visit: impl FnMut(usize, &T)) {
        self.for_each_while(data, |i, element| {
            visit(i, element);
            true
        });
    }

    /// The same, until `visit` returns false.
    pub fn for_each_while<T>(&self, data: &[T], mut visit: impl FnMut(usize, &T) -> bool) {
        let mut visit_all = |first: usize, data: &[T]| {
            for (i, element) in data.iter().enumerate() {
                if !visit(first + i, element) {
                    return false;
                }
            }
            true
        };
        if self.room() == 0 {
            visit_all(0, data);
            return;
        }
        let len = self.piece_len(size_of::<T>(), 1);
        for (n, piece) in data.chunks(len).enumerate() {
            let _copies = self.copy_in_what_fits([Span::read(piece)]);
            if !visit_all(n * len, piece) {
                return;
            }
        }
    }

    /// As [`for_each`](Self::for_each), for two arrays of one length. `visit` may change the second.
    pub fn for_each_pair<A, B>(&self, read: &[A], written: &mut [B], mut visit: impl FnMut(usize, &A, &mut B)) {
        let mut visit_all = |first: usize, read: &[A], written: &mut [B]| {
            // `zip` would work each address out from the index, which takes three instructions more than stepping it.
            let mut next = read[..written.len()].as_ptr();
            for (i, b) in (first..).zip(written) {
                // SAFETY: `read` has an element for each of `written`.
                unsafe {
                    visit(i, &*next, b);
                    next = next.add(1);
                }
            }
        };
        if self.room() == 0 {
            return visit_all(0, read, written);
        }
        let len = self.piece_len(size_of::<A>() + size_of::<B>(), 2);
        for (n, (read, written)) in read.chunks(len).zip(written.chunks_mut(len)).enumerate() {
            let _copies = self.copy_in_what_fits([Span::written(written), Span::read(read)]);
            visit_all(n * len, read, written);
        }
    }

    /// How many elements fit at once. Each of the `arrays` may begin and end in the middle of a line.
    fn piece_len(&self, element_size: usize, arrays: usize) -> usize {
        (self.room().saturating_sub(2 * arrays * line_size()).max(self.room() / 2) / element_size).max(1)
    }

    /// The bytes of the scratchpad while it is empty, and otherwise 0.
    fn room(&self) -> usize {
        let is_free = cfg!(target_os = "none") && self.has_scratchpad && !self.holds_copies.get();
        if is_free { fact::<{ code::SCRATCHPAD_SIZE }>() } else { 0 }
    }
}
