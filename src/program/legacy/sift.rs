//! A loop in which most turns change nothing.

use super::{Array, Block, Core, Probe};

/// Elements that the host tests at once.
const LANES: usize = 8;

impl<P: Probe> Core<'_, P> {
    /// As [`stream`](Self::stream), over all of `updated` and the same indices of `read`.
    ///
    /// `matters` must hold for any two elements for which `body` would store something or change the state. A simulated
    /// core runs every turn. The native one tests several at once with its vector unit, and skips them if none matters.
    #[inline(always)]
    pub async fn sift<A: Copy, B: Copy, S>(
        &mut self,
        (read, updated): (&Array<A>, &Array<B>),
        next: &'static Block,
        state: S,
        matters: impl Fn(&S, A, B) -> bool,
        mut body: impl FnMut(&mut Self, S, usize) -> S,
    ) -> S {
        if P::IS_TIMED {
            return self
                .stream([read.reading(updated.range()), updated.updating(updated.range())], next, state, body)
                .await;
        }
        self.skip_what_does_not_matter((read, updated), state, matters, &mut body)
    }

    #[inline(never)]
    fn skip_what_does_not_matter<A: Copy, B: Copy, S>(
        &mut self,
        (read, updated): (&Array<A>, &Array<B>),
        mut state: S,
        matters: impl Fn(&S, A, B) -> bool,
        body: &mut impl FnMut(&mut Self, S, usize) -> S,
    ) -> S {
        let range = updated.range();
        let (reads, _) = read.cells(range.clone()).as_chunks::<LANES>();
        let mut groups = reads.iter().zip(updated.cells(range.clone()).as_chunks::<LANES>().0);
        for start in range.clone().step_by(LANES) {
            let any_matters = groups
                .next()
                .is_none_or(|(a, b)| (0..LANES).fold(false, |any, i| any | matters(&state, a[i].get(), b[i].get())));
            if any_matters {
                state = (start..range.end.min(start + LANES)).fold(state, |state, i| body(self, state, i));
            }
        }
        state
    }
}
