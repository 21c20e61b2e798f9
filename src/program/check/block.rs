//! What is known of up to 64 bytes of one line: their last stores, and some of their last loads.

use super::order::{Epoch, Timestamp};
use crate::program::{CoreId, Site};

/// A bit for each byte of a block.
pub type Bytes = u64;

/// With more readers than this, a store that overtakes only the earlier ones goes unnoticed.
const LOADS_KEPT: usize = 4;

#[derive(Default)]
pub struct ShadowBlock {
    /// The latest first.
    pub loads: [Load; LOADS_KEPT],
    /// Each byte is in one at most.
    pub stores: Vec<Store>,
    /// Those that have been polled or used by an atomic, and that cores synchronise through.
    pub synchronising: Bytes,
    /// The core that has stored to its line last.
    pub last_writer: Option<u16>,
    /// Whether even the last writer may fail to see some of `stores`.
    pub is_contended: bool,
}

/// The bytes that a core has read in one epoch, and that nobody has written since.
#[derive(Clone, Copy, Default)]
pub struct Load {
    pub epoch: Epoch,
    pub bytes: Bytes,
}

/// The bytes that one instruction has written in one epoch, and that nobody has written since.
pub struct Store {
    /// For a store to a scratchpad, that of its copy out.
    pub epoch: Epoch,
    pub bytes: Bytes,
    pub site: Site,
    pub place: Place,
    /// It was made in a scratchpad, so its whole line is written when it is copied out.
    pub is_from_scratchpad: bool,
    /// Those after the store, by cores with the writer's view.
    pub flushes: FirstEpochs,
    /// Those after one of `flushes`.
    pub invalidations: FirstEpochs,
}

/// Where a store's data is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Cache,
    Scratchpad,
    /// Its scratchpad was emptied before it was copied out.
    Lost,
}

/// The first epoch in which each core has done something, by core.
#[derive(Default)]
pub struct FirstEpochs(Vec<Epoch>);

impl FirstEpochs {
    pub fn add(&mut self, epoch: Epoch) {
        if let Err(place) = self.place_of(epoch.core()) {
            self.0.insert(place, epoch);
        }
    }

    /// Whether one by a core that `counts` happens before `now`. That of its own core is the likeliest.
    pub fn any_before(&self, now: &Timestamp, counts: impl Fn(CoreId) -> bool) -> bool {
        let own = self.place_of(now.epoch.core()).ok().map(|place| &self.0[place]);
        own.into_iter().chain(&self.0).any(|&epoch| counts(epoch.core()) && now.follows(epoch))
    }

    fn place_of(&self, core: CoreId) -> Result<usize, usize> {
        self.0.binary_search_by_key(&core, |epoch| epoch.core())
    }
}

impl ShadowBlock {
    /// Whether `core` is sure to see every store here, since all are its own.
    #[inline(always)]
    pub fn is_private_to(&self, core: CoreId) -> bool {
        !self.is_contended && self.last_writer.is_none_or(|writer| usize::from(writer) == core)
    }

    /// Notes a load. To make room, it forgets an old one that this one stands for best.
    #[inline(always)]
    pub fn add_load(&mut self, now: &Timestamp, bytes: Bytes, shares_view: impl Fn(CoreId) -> bool) {
        if let Some(load) = self.loads.iter_mut().find(|load| load.epoch == now.epoch) {
            load.bytes |= bytes;
            return;
        }
        let last = |is_spare: &dyn Fn(&Load) -> bool| self.loads.iter().rposition(is_spare);
        let victim = last(&|load| load.bytes == 0)
            .or_else(|| last(&|load| now.follows(load.epoch)))
            .or_else(|| last(&|load| shares_view(load.epoch.core())));
        self.loads.copy_within(..victim.unwrap_or(LOADS_KEPT - 1), 1);
        self.loads[0] = Load { epoch: now.epoch, bytes };
    }

    /// Notes a store, in place of all that was known of its bytes.
    #[inline(always)]
    pub fn add_store(&mut self, epoch: Epoch, bytes: Bytes, site: Site, place: Place) {
        self.loads.iter_mut().for_each(|load| load.bytes &= !bytes);
        let (mut is_added, mut has_empty) = (false, false);
        for store in &mut self.stores {
            let is_same = store.epoch == epoch && store.site == site;
            store.bytes = if is_same { store.bytes | bytes } else { store.bytes & !bytes };
            is_added |= is_same;
            has_empty |= store.bytes == 0;
        }
        if has_empty {
            self.stores.retain(|store| store.bytes != 0);
        }
        if !is_added {
            let (flushes, invalidations) = Default::default();
            // Most blocks never have a second.
            self.stores.reserve_exact(usize::from(self.stores.is_empty()));
            let is_from_scratchpad = place == Place::Scratchpad;
            self.stores.push(Store { epoch, bytes, site, place, is_from_scratchpad, flushes, invalidations });
            self.is_contended =
                self.stores.iter().any(|store| store.epoch.core() != epoch.core() || store.place == Place::Lost);
        }
    }
}

/// Every block that has been used, by its number.
#[derive(Default)]
pub struct ShadowBlocks(rustc_hash::FxHashMap<u64, Box<[ShadowBlock; BLOCKS_PER_PAGE as usize]>>);

const BLOCKS_PER_PAGE: u64 = 16;

impl ShadowBlocks {
    #[inline(always)]
    pub fn get_or_add(&mut self, number: u64) -> &mut ShadowBlock {
        &mut self.0.entry(number / BLOCKS_PER_PAGE).or_default()[(number % BLOCKS_PER_PAGE) as usize]
    }

    /// Those of the blocks `numbers` that may have been used.
    pub fn for_each(&mut self, numbers: std::ops::Range<u64>, mut visit: impl FnMut(&mut ShadowBlock)) {
        for number in numbers {
            if let Some(page) = self.0.get_mut(&(number / BLOCKS_PER_PAGE)) {
                visit(&mut page[(number % BLOCKS_PER_PAGE) as usize]);
            }
        }
    }

    /// Takes them all out, each with its number.
    pub fn drain(&mut self) -> impl Iterator<Item = (u64, ShadowBlock)> + use<> {
        std::mem::take(&mut self.0).into_iter().flat_map(|(page, blocks)| (page * BLOCKS_PER_PAGE..).zip(*blocks))
    }
}
