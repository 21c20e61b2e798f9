//! Shadow memory: who last wrote each byte, and who can see it.
//!
//! A store reaches a core with another view of memory in three steps, each of which must happen before the next: a
//! flush on the writer's side, an invalidation on the reader's side, and the load. A scratchpad adds a copy out before
//! them, or a copy in after them.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Strictness;
use super::block::{Bytes, Place, ShadowBlocks, Store};
use super::findings::{Hazard, Violation};
use super::order::{HappensBefore, Timestamp};
use crate::program::{Action, Arrays, CoreId, Mode, Site, Step, Topology};

pub struct ShadowMemory {
    strictness: Strictness,
    /// By core.
    views: Vec<usize>,
    /// The logarithms of the bytes in a line, and in a block.
    line_shift: u32,
    block_shift: u32,
    blocks: ShadowBlocks,
    /// By core that has one: when it copied in each line of its scratchpad, by the line's number.
    scratchpads: Vec<FxHashMap<u64, Timestamp>>,
    has_lost_stores: bool,
}

/// The part of a load or a store that lies in one block.
#[derive(Clone, Copy)]
struct Access {
    core: CoreId,
    block: u64,
    bytes: Bytes,
    site: Site,
    /// It is a poll or an atomic.
    synchronises: bool,
}

impl ShadowMemory {
    pub fn new(topology: Topology, strictness: Strictness) -> Self {
        let has_scratchpads = topology.l1 == Mode::Scratchpad;
        // All that is not in a scratchpad goes straight to L2.
        let caches = match strictness {
            Strictness::BetweenViews if has_scratchpads => Topology { l1: Mode::Off, ..topology },
            _ => topology,
        };
        Self {
            strictness,
            views: (0..topology.cores()).map(|core| caches.view_of(core)).collect(),
            line_shift: topology.line_size.ilog2(),
            block_shift: topology.line_size.ilog2().min(Bytes::BITS.ilog2()),
            blocks: ShadowBlocks::default(),
            scratchpads: vec![FxHashMap::default(); if has_scratchpads { topology.gpes } else { 0 }],
            has_lost_stores: false,
        }
    }

    pub fn has_lost_stores(&self) -> bool {
        self.has_lost_stores
    }

    /// Makes every store visible on a machine that is now `topology`, apart from those that no cache holds.
    pub fn empty_caches(&mut self, topology: Topology) {
        let mut before = std::mem::replace(self, Self::new(topology, self.strictness));
        for (number, mut block) in before.blocks.drain() {
            block.stores.retain(|store| store.place != Place::Cache);
            if !block.stores.is_empty() {
                block.stores.iter_mut().for_each(|store| store.place = Place::Lost);
                (block.loads, block.is_contended, self.has_lost_stores) = (Default::default(), true, true);
                *self.blocks.get_or_add(number) = block;
            }
        }
    }

    /// Forgets all but `arrays`. Another program has other globals at the same addresses.
    pub fn keep_only(&mut self, arrays: &Arrays) {
        for (number, block) in self.blocks.drain() {
            if arrays.find(number << self.block_shift).is_some() {
                *self.blocks.get_or_add(number) = block;
            }
        }
    }

    /// The numbers of the blocks in the line of `address`.
    fn blocks_of_line(&self, address: u64) -> Range<u64> {
        let (line, shift) = (address >> self.line_shift, self.line_shift - self.block_shift);
        line << shift..(line + 1) << shift
    }
}

/// Loads and stores.
impl ShadowMemory {
    #[inline(always)]
    pub fn access(&mut self, order: &mut HappensBefore, core: CoreId, step: Step) -> Result<(), Violation> {
        let (size, block) = (1 << self.block_shift, step.operand >> self.block_shift);
        let (offset, action) = (step.operand & (size - 1), step.action());
        let here = step.size().min(size - offset);
        let synchronises = matches!(action, Action::Poll | Action::Atomic);
        let first = Access { core, block, bytes: ((1 << here) - 1) << offset, site: step.site(), synchronises };
        let result = if action.writes() { self.store(order, first) } else { self.load(order, first) };
        if here == step.size() {
            return result;
        }
        let rest = Access { block: block + 1, bytes: (1 << (step.size() - here)) - 1, ..first };
        result.and(if action.writes() { self.store(order, rest) } else { self.check_load(order, rest) })
    }

    /// Nearly all loads are of bytes that no other core has written, or that this one has just read.
    #[inline(always)]
    fn load(&mut self, order: &mut HappensBefore, access: Access) -> Result<(), Violation> {
        let (block, Access { core, bytes, .. }) = (self.blocks.get_or_add(access.block), access);
        let is_private = block.is_private_to(core);
        let latest = &mut block.loads[0];
        if latest.epoch == order.now(core).epoch && !access.synchronises && (is_private || bytes & !latest.bytes == 0) {
            latest.bytes |= bytes;
            return Ok(());
        }
        self.check_load(order, access)
    }

    #[inline(never)]
    fn check_load(&mut self, order: &mut HappensBefore, access: Access) -> Result<(), Violation> {
        let block = self.blocks.get_or_add(access.block);
        block.synchronising |= if access.synchronises { access.bytes } else { 0 };
        let result = if block.is_private_to(access.core) { Ok(()) } else { self.check_stores(order, access, true) };
        let (views, core) = (&self.views, access.core);
        let shares_view = |other: CoreId| views[other] == views[core];
        self.blocks.get_or_add(access.block).add_load(order.now(core), access.bytes, shares_view);
        result
    }

    #[inline(never)]
    fn store(&mut self, order: &mut HappensBefore, access: Access) -> Result<(), Violation> {
        let (Access { core, bytes, site, .. }, address) = (access, access.block << self.block_shift);
        let block = self.blocks.get_or_add(access.block);
        block.synchronising |= if access.synchronises { bytes } else { 0 };
        let (is_private, is_new_writer) = (block.is_private_to(core), block.last_writer != Some(core as u16));
        let mut result = if is_private { Ok(()) } else { self.check_stores(order, access, false) };
        if is_new_writer {
            result = result.and(self.take_over_line(order.now(core), address, bytes));
        }

        let place = if self.copy_of(core, address).is_some() { Place::Scratchpad } else { Place::Cache };
        let (block, now) = (self.blocks.get_or_add(access.block), order.now(core));
        let releases = block.synchronising & bytes != 0;
        let may_race = releases || self.strictness == Strictness::BetweenViews;
        for load in block.loads.iter().filter(|load| load.bytes & bytes != 0 && !now.follows(load.epoch)) {
            let other = load.epoch.core();
            if !may_race || self.views[other] != self.views[core] {
                let hazard = if releases { Hazard::SynchronisesAcrossViews } else { Hazard::OverwritesUnordered };
                result = result.and(Err(Violation::new(hazard, address, bytes & load.bytes, other, None)));
            }
        }
        block.add_store(now.epoch, bytes, site, place);
        if releases {
            order.advance(core);
        }
        result
    }

    /// Checks an access against the last stores to its bytes.
    fn check_stores(&mut self, order: &mut HappensBefore, access: Access, is_load: bool) -> Result<(), Violation> {
        let (Access { core, bytes, .. }, address) = (access, access.block << self.block_shift);
        let copy = self.scratchpads.get(core).and_then(|lines| lines.get(&(address >> self.line_shift)));
        let block = self.blocks.get_or_add(access.block);
        let synchronises = block.synchronising & bytes != 0;
        for store in block.stores.iter().filter(|store| store.bytes & bytes != 0) {
            let hazard = match hazard_of(store, order.now(core), copy, &self.views) {
                None => continue,
                Some(Hazard::Race) if synchronises || self.strictness == Strictness::BetweenViews => {
                    order.observe(core, store.epoch);
                    continue;
                }
                Some(Hazard::Lost) if !is_load && !access.synchronises => continue,
                Some(Hazard::Unordered) if synchronises => Hazard::SynchronisesAcrossViews,
                Some(hazard) if is_load || matches!(hazard, Hazard::Race | Hazard::Lost) => hazard,
                Some(_) => Hazard::BothDirty,
            };
            return Err(Violation::new(hazard, address, bytes & store.bytes, store.epoch.core(), Some(store.site)));
        }
        Ok(())
    }

    /// A line is written back whole, so all of it must be up to date for a core that starts to write to it.
    fn take_over_line(&mut self, now: &Timestamp, address: u64, bytes: Bytes) -> Result<(), Violation> {
        let (core, mut result) = (now.epoch.core(), Ok(()));
        let copy = self.copy_of(core, address).cloned();
        for number in self.blocks_of_line(address) {
            let block = self.blocks.get_or_add(number);
            block.last_writer = Some(core as u16);
            block.is_contended = !block.stores.is_empty();
            let is_hidden = |store: &&Store| match hazard_of(store, now, copy.as_ref(), &self.views) {
                None | Some(Hazard::Lost) => false,
                Some(Hazard::Race) => store.is_from_scratchpad,
                Some(_) => true,
            };
            if let Some(Store { epoch, site, .. }) = block.stores.iter().find(is_hidden) {
                result = Err(Violation::new(Hazard::BothDirty, address, bytes, epoch.core(), Some(*site)));
            }
        }
        result
    }

    /// When `core` copied the line of `address` into its scratchpad, if it is there.
    #[inline(always)]
    fn copy_of(&self, core: CoreId, address: u64) -> Option<&Timestamp> {
        self.scratchpads.get(core)?.get(&(address >> self.line_shift))
    }
}

/// Moving lines.
impl ShadowMemory {
    /// Writes back the line of `address`, and drops it if it `invalidates`.
    pub fn flush(&mut self, now: &Timestamp, address: u64, invalidates: bool) {
        let (views, core) = (&self.views, now.epoch.core());
        self.blocks.for_each(self.blocks_of_line(address), |block| {
            for store in block.stores.iter_mut().filter(|store| store.place == Place::Cache) {
                let is_flushed = store.flushes.any_before(now, |_| true);
                if views[store.epoch.core()] != views[core] {
                    if invalidates && is_flushed {
                        store.invalidations.add(now.epoch);
                    }
                } else if !is_flushed && now.follows(store.epoch) {
                    store.flushes.add(now.epoch);
                }
            }
        });
    }

    pub fn copy_in(&mut self, now: &Timestamp, address: u64) {
        if let Some(lines) = self.scratchpads.get_mut(now.epoch.core()) {
            lines.insert(address >> self.line_shift, now.clone());
        }
    }

    pub fn copy_out(&mut self, now: &Timestamp, address: u64) {
        self.blocks.for_each(self.blocks_of_line(address), |block| {
            for store in block.stores.iter_mut().filter(|store| is_in_scratchpad_of(now.epoch.core(), store)) {
                (store.epoch, store.place) = (now.epoch, Place::Cache);
            }
        });
    }

    /// What has not been copied out is lost. Unless the check is strict, that is a fault only once it is read.
    pub fn discard(&mut self, core: CoreId) -> Result<(), Violation> {
        let Some(lines) = self.scratchpads.get_mut(core).map(std::mem::take) else { return Ok(()) };
        let mut lowest: Option<Violation> = None;
        for number in
            lines.into_keys().flat_map(|line| self.blocks_of_line(line << self.line_shift)).collect::<Vec<_>>()
        {
            let block = self.blocks.get_or_add(number);
            for store in block.stores.iter_mut().filter(|store| is_in_scratchpad_of(core, store)) {
                (store.place, block.is_contended, self.has_lost_stores) = (Place::Lost, true, true);
                let address = number << self.block_shift;
                let lost = Violation::new(Hazard::Discarded, address, store.bytes, core, Some(store.site));
                lowest = lowest.filter(|lowest| lowest.address < lost.address).or(Some(lost));
            }
        }
        lowest.filter(|_| self.strictness == Strictness::Strict).map_or(Ok(()), Err)
    }
}

fn is_in_scratchpad_of(core: CoreId, store: &Store) -> bool {
    store.place == Place::Scratchpad && store.epoch.core() == core
}

/// Why a core might not see `store` `now`. If it has a `copy` in its scratchpad, it sees what was there at that time.
fn hazard_of(store: &Store, now: &Timestamp, copy: Option<&Timestamp>, views: &[usize]) -> Option<Hazard> {
    let (writer, core) = (store.epoch.core(), now.epoch.core());
    let (shares_view, read_at) = (views[writer] == views[core], copy.unwrap_or(now));
    let shares_memory = shares_view && copy.is_none() && store.place == Place::Cache;
    Some(match store.place {
        Place::Lost => Hazard::Lost,
        _ if writer == core => return None,
        _ if !now.follows(store.epoch) => [Hazard::Unordered, Hazard::Race][usize::from(shares_memory)],
        Place::Scratchpad => Hazard::NotCopiedOut,
        _ if !read_at.follows(store.epoch) => Hazard::StaleCopy,
        _ if shares_view || store.invalidations.any_before(read_at, |other| views[other] == views[core]) => {
            return None;
        }
        _ if !store.flushes.any_before(now, |_| true) => Hazard::NotFlushed,
        _ => Hazard::NotInvalidated,
    })
}
