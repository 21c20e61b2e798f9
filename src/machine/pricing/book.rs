//! Prices that have been worked out, linked in the order in which they were last needed.
//!
//! A block's price depends only on the scoreboard before it and on its branch. A program has few such cases and
//! repeats them in much the same order, so the next price is nearly always one link away.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::pipeline::{Price, Scoreboard};
use crate::machine::Config;
use crate::program::{Block, Class};

/// A block after a scoreboard.
#[derive(Default)]
pub struct Entry {
    pub block: Option<&'static Block>,
    /// The entry that came next last time, with its branch not taken and taken.
    pub next: [u32; 2],
    pub uses: u64,
    /// The block's number, for tables that a core keeps by instruction.
    pub site: usize,
    pub price: Price,
    /// The number of the scoreboard that it leaves.
    after: usize,
}

/// Entry 0 is where a core starts.
pub struct Book {
    pub entries: Vec<Entry>,
    scoreboards: IndexSet<Scoreboard, FxBuildHasher>,
    sites: IndexSet<usize, FxBuildHasher>,
    index: FxHashMap<(usize, usize, bool), u32>,
    executed: [u64; Class::COUNT],
}

impl Book {
    pub fn new() -> Self {
        Self {
            entries: vec![Entry::default()],
            scoreboards: IndexSet::from_iter([Scoreboard::default()]),
            sites: IndexSet::default(),
            index: FxHashMap::default(),
            executed: [0; _],
        }
    }

    /// Links the entry `from` to that of `block`, which is worked out if it is new.
    #[cold]
    pub fn link(&mut self, from: u32, block: &'static Block, taken: bool, config: &Config) {
        let (before, address) = (self.entries[from as usize].after, std::ptr::from_ref(block).addr());
        let to = *self.index.entry((before, address, taken)).or_insert_with(|| {
            let mut scoreboard = self.scoreboards[before].clone();
            let price = scoreboard.run(block, taken, config);
            let (after, site) = (self.scoreboards.insert_full(scoreboard).0, self.sites.insert_full(address).0);
            self.entries.push(Entry { block: Some(block), site, price, after, ..Entry::default() });
            self.entries.len() as u32 - 1
        });
        self.entries[from as usize].next[usize::from(taken)] = to;
    }

    /// Long latencies can make the cases countless. Once there are too many, forgets all but where `cores` stand.
    pub fn prune<'a>(&mut self, cores: impl Iterator<Item = &'a mut u32>) {
        const MOST_ENTRIES: usize = 1 << 17;
        if self.entries.len() > MOST_ENTRIES {
            let mut new = Self { executed: self.executed(), sites: std::mem::take(&mut self.sites), ..Self::new() };
            for entry in cores {
                let after =
                    new.scoreboards.insert_full(self.scoreboards[self.entries[*entry as usize].after].clone()).0;
                *entry = new.entries.len() as u32;
                new.entries.push(Entry { after, ..Entry::default() });
            }
            *self = new;
        }
    }

    /// How many instructions of each class have been priced.
    pub fn executed(&self) -> [u64; Class::COUNT] {
        let mut executed = self.executed;
        for Entry { block, uses, .. } in &self.entries {
            block.iter().flat_map(|block| block.instructions()).for_each(|i| executed[i.class as usize] += uses);
        }
        executed
    }
}
