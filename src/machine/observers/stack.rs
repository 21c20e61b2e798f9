//! LRU stack distances: how many other lines were used since a line's last use.
//!
//! A fully associative LRU cache of n lines hits exactly where that distance is below n (Mattson et al., 1970), so one
//! run gives the misses of every capacity.

use rustc_hash::FxHashMap;

use crate::machine::lookup::Line;

const UNUSED: u32 = u32::MAX;
const MOST_RECENT: usize = 1 << 14;

/// Uses are numbered in order, and a line's use is stale once it has a later one. So a distance is the number of uses
/// since the line's last, less the stale ones among them.
#[derive(Clone, Default)]
pub struct Stack {
    /// Lines are numbered as they first come.
    numbers: FxHashMap<Line, u32>,
    /// A direct-mapped cache of `numbers`, which saves most of the hashing.
    recent: Vec<(Line, u32)>,
    /// By a line's number.
    last_uses: Vec<u32>,
    stale: StaleUses,
    next: usize,
}

impl Stack {
    /// Uses `line`, and returns its distance, or nothing if it is new.
    #[inline(always)]
    pub fn touch(&mut self, line: Line) -> Option<usize> {
        if self.next == self.stale.capacity {
            self.renumber();
        }
        let number = self.number_of(line);
        let (last, next) = (self.last_uses[number], self.next);
        if last as usize + 1 == next {
            return Some(0);
        }
        (self.last_uses[number], self.next) = (next as u32, next + 1);
        if last == UNUSED {
            return None;
        }
        let distance = next - last as usize - 1 - self.stale.after(last as usize);
        self.stale.add(last as usize);
        Some(distance)
    }

    /// Makes `line` new again.
    pub fn forget(&mut self, line: Line) {
        let last =
            self.numbers.get(&line).map(|&number| std::mem::replace(&mut self.last_uses[number as usize], UNUSED));
        if let Some(last) = last.filter(|&last| last != UNUSED) {
            self.stale.add(last as usize);
        }
    }

    #[inline(always)]
    fn number_of(&mut self, line: Line) -> usize {
        // Multiplying spreads lines that are a power of two apart.
        let place = (line.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48) as usize & (self.recent.len() - 1);
        let (known, number) = &mut self.recent[place];
        if *known != line {
            *known = line;
            *number = *self.numbers.entry(line).or_insert_with(|| {
                self.last_uses.push(UNUSED);
                self.last_uses.len() as u32 - 1
            });
        }
        *number as usize
    }

    /// Drops the stale uses, and makes room for many more.
    #[cold]
    fn renumber(&mut self) {
        let (lines, stale) = (self.last_uses.len(), self.stale.chunks.iter().sum::<u32>() as usize);
        for last in self.last_uses.iter_mut().filter(|last| **last != UNUSED) {
            *last -= (stale - self.stale.after(*last as usize)) as u32;
        }
        self.next -= stale;
        self.stale = StaleUses::new((32 * lines).clamp(1024, CHUNK.max(4 * lines)));
        let recent = (8 * lines).clamp(64, MOST_RECENT).next_power_of_two();
        if recent > self.recent.len() {
            self.recent = vec![(Line::MAX, 0); recent];
        }
    }
}

const LEVELS: usize = 4;
/// The uses under one tree.
const CHUNK: usize = 1 << (4 * LEVELS);

/// For each of 16 children, the stale uses under the children after it: 16 bits each, four to a word.
type Node = [u64; 4];

/// By child: what a stale use under it adds to its node, which is 1 for each child before.
const INCREMENTS: [Node; 16] = {
    let (mut nodes, mut child) = ([[0; 4]; 16], 0);
    while child < 15 {
        nodes[child + 1] = nodes[child];
        nodes[child + 1][child / 4] += 1 << (16 * (child % 4));
        child += 1;
    }
    nodes
};

/// A set of uses, as trees in which both adding and counting take one node of each level, and no branch.
#[derive(Clone, Default)]
struct StaleUses {
    capacity: usize,
    /// The leaves first.
    levels: [Vec<Node>; LEVELS],
    /// How many each tree has.
    chunks: Vec<u32>,
}

impl StaleUses {
    fn new(capacity: usize) -> Self {
        let levels = std::array::from_fn(|level| vec![[0; 4]; capacity.div_ceil(16 << (4 * level))]);
        Self { capacity, levels, chunks: vec![0; capacity.div_ceil(CHUNK)] }
    }

    #[inline(always)]
    fn add(&mut self, mut place: usize) {
        for nodes in &mut self.levels {
            let (node, more) = (&mut nodes[place / 16], &INCREMENTS[place % 16]);
            *node = [node[0] + more[0], node[1] + more[1], node[2] + more[2], node[3] + more[3]];
            place /= 16;
        }
        self.chunks[place] += 1;
    }

    #[inline(always)]
    fn after(&self, mut place: usize) -> usize {
        let mut count = 0;
        for nodes in &self.levels {
            count += usize::from((nodes[place / 16][place % 16 / 4] >> (16 * (place % 4))) as u16);
            place /= 16;
        }
        count + self.chunks[place + 1..].iter().sum::<u32>() as usize
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn distances_are_places_in_a_list_that_is_kept_in_order_of_use() {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(1);
        for lines in [1, 5, 300, 20_000] {
            let (mut stack, mut list) = (Stack::default(), Vec::new());
            for round in 0..300_000 {
                let line = 64 * if round % 4 == 0 { round / 4 % lines } else { random.random_range(0..lines.min(50)) };
                let place = list.iter().rposition(|&other| other == line);
                let distance = place.map(|place| list.len() - 1 - place);
                place.map(|place| list.remove(place));
                if random.random_ratio(1, 100) {
                    stack.forget(line);
                } else {
                    assert_eq!(stack.touch(line), distance);
                    list.push(line);
                }
            }
        }
    }
}
