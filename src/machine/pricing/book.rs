//! Prices that have been worked out, linked in the order in which they were last needed.
//!
//! A block's price depends only on the scoreboard before it and on its branch. A program has few such cases and
//! repeats them in much the same order, so the next price is nearly always one link away.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::pipeline::{Price, Scoreboard};
use super::stamp::Stamp;
use crate::machine::Config;
use crate::program::Block;

/// A block after a scoreboard.
#[derive(Default)]
#[repr(align(128))]
pub struct Entry {
    pub block: Option<&'static Block>,
    /// The entry that came next last time, with its branch not taken and taken.
    pub next: [u32; 2],
    /// The block's place in the tables that a core keeps by instruction. Past 256 blocks, some share one.
    pub site: u8,
    pub price: Price,
    pub stamp: Stamp,
    /// The number of the scoreboard that it leaves.
    after: u32,
}

impl Entry {
    #[inline(always)]
    pub fn is_for(&self, block: &Block) -> bool {
        self.block.is_some_and(|own| std::ptr::eq(own, block))
    }
}

/// Entry 0 is where a core starts.
pub struct Book {
    pub entries: Vec<Entry>,
    scoreboards: IndexSet<Scoreboard, FxBuildHasher>,
    sites: IndexSet<usize, FxBuildHasher>,
    index: FxHashMap<(usize, usize, bool), u32>,
}

impl Book {
    pub fn new() -> Self {
        Self {
            entries: vec![Entry::default()],
            scoreboards: IndexSet::from_iter([Scoreboard::default()]),
            sites: IndexSet::default(),
            index: FxHashMap::default(),
        }
    }

    /// Links the entry `from` to that of `block`, which is worked out if it is new.
    pub fn link(&mut self, from: u32, block: &'static Block, taken: bool, config: &Config) {
        if self.entries[self.entries[from as usize].next[usize::from(taken)] as usize].is_for(block) {
            return;
        }
        let (before, address) = (self.entries[from as usize].after as usize, std::ptr::from_ref(block).addr());
        let to = *self.index.entry((before, address, taken)).or_insert_with(|| {
            let mut scoreboard = self.scoreboards[before].clone();
            let price = scoreboard.run(block, taken, config);
            let (after, site) = (self.scoreboards.insert_full(scoreboard).0, self.sites.insert_full(address).0 as u8);
            self.entries.push(Entry {
                block: Some(block),
                site,
                stamp: Stamp::of(&price.steps),
                price,
                after: after as u32,
                ..Entry::default()
            });
            self.entries.len() as u32 - 1
        });
        self.entries[from as usize].next[usize::from(taken)] = to;
    }

    /// A new book that knows only the scoreboards after the entries `kept`, which get new numbers.
    pub fn restart<'a>(&mut self, kept: impl Iterator<Item = &'a mut u32>) {
        let mut new = Self { sites: std::mem::take(&mut self.sites), ..Self::new() };
        for entry in kept {
            let scoreboard = self.scoreboards[self.entries[*entry as usize].after as usize].clone();
            *entry = new.entries.len() as u32;
            new.entries.push(Entry { after: new.scoreboards.insert_full(scoreboard).0 as u32, ..Entry::default() });
        }
        *self = new;
    }
}
