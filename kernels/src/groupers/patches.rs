//! Patches of exactly K points.

use crate::{Core, Parts};

/// Makes this GPE's patches. Given a patch and its key's position, `find` stores members and returns how many.
///
/// A short patch repeats its points. An empty one, whose key coincides with an earlier key, repeats its key.
pub fn for_each_patch(
    core: &Core,
    picks: Parts<u32>,
    size: usize,
    patches: &mut [u32],
    mut find: impl FnMut(&mut [u32], usize) -> usize,
) {
    let mine = core.share(picks.shares().total());
    let patches = &mut patches[..mine.len() * size];
    for (patch, n) in patches.chunks_exact_mut(size).zip(mine.clone()) {
        let key = picks.read(core, n);
        let mut count = find(patch, key as usize);
        if count == 0 {
            (patch[0], count) = (key, 1);
        }
        for slot in count..size {
            patch[slot] = patch[slot - count];
        }
        core.progress(n, mine.end);
    }
    core.flush(patches);
}
