//! LRU stack distances: how many other lines were used since a line's last use.
//!
//! A fully associative LRU cache of n lines hits exactly where that distance is below n (Mattson et al., 1970), so one
//! run gives the misses of every capacity.

use rustc_hash::FxHashMap;

use crate::machine::cache::Line;

const WORD: usize = u64::BITS as usize;
const WORDS_IN_GROUP: usize = 32;
const GROUP: usize = WORD * WORDS_IN_GROUP;

/// Each use takes the next bit of a row, and clears the bit of the use before. A distance is a count of set bits.
#[derive(Clone, Default)]
pub struct Stack {
    last_uses: FxHashMap<Line, u32>,
    row: Vec<u64>,
    set_in_group: Vec<u32>,
    next: usize,
}

impl Stack {
    /// Uses `line`, and returns its distance, or nothing if it is new.
    pub fn touch(&mut self, line: Line) -> Option<usize> {
        if self.next == self.row.len() * WORD {
            self.compact();
        }
        let distance = self.last_uses.insert(line, self.next as u32).map(|last| {
            self.clear(last as usize);
            self.set_after(last as usize)
        });
        self.mark_next();
        distance
    }

    /// Makes `line` new again.
    pub fn forget(&mut self, line: Line) {
        if let Some(last) = self.last_uses.remove(&line) {
            self.clear(last as usize);
        }
    }

    fn mark_next(&mut self) {
        self.row[self.next / WORD] |= 1 << (self.next % WORD);
        self.set_in_group[self.next / GROUP] += 1;
        self.next += 1;
    }

    fn clear(&mut self, bit: usize) {
        self.row[bit / WORD] &= !(1 << (bit % WORD));
        self.set_in_group[bit / GROUP] -= 1;
    }

    fn set_after(&self, bit: usize) -> usize {
        let (word, group) = (bit / WORD, bit / GROUP);
        let words = &self.row[word + 1..((group + 1) * WORDS_IN_GROUP).min(self.next.div_ceil(WORD))];
        let groups = &self.set_in_group[group + 1..self.next.div_ceil(GROUP)];
        let near =
            (self.row[word] >> (bit % WORD)).count_ones() + words.iter().map(|word| word.count_ones()).sum::<u32>();
        (near + groups.iter().sum::<u32>()) as usize
    }

    /// Moves the set bits to the start of a row with room for many more uses.
    fn compact(&mut self) {
        let mut set_before = vec![0];
        self.row.iter().enumerate().for_each(|(word, bits)| set_before.push(set_before[word] + bits.count_ones()));
        for last in self.last_uses.values_mut() {
            let (word, bit) = (*last as usize / WORD, *last as usize % WORD);
            *last = set_before[word] + (self.row[word] & ((1 << bit) - 1)).count_ones();
        }
        let groups = (8 * self.last_uses.len()).div_ceil(GROUP) + 1;
        (self.row, self.set_in_group, self.next) = (vec![0; groups * WORDS_IN_GROUP], vec![0; groups], 0);
        (0..self.last_uses.len()).for_each(|_| self.mark_next());
    }
}
