//! MOESI among private L1s, as in gem5's classic caches.
//!
//! A request takes effect on all other copies at once, when the L2 crossbar takes it. A copy that is still on its way
//! then serves the accesses that wait for it, and is shared or given up straight after.

mod filter;

use filter::SnoopFilter;

use super::{CacheLevel, Line, SetIndex, SlotId};
use crate::machine::CoherenceCounts;

/// The coherence of all L1s. A request is an `R`.
pub struct Coherence<R> {
    filter: SnoopFilter,
    /// By L1 bank.
    transactions: Box<[Vec<Transaction<R>>]>,
    pub counts: CoherenceCounts,
}

/// A request that the crossbar has taken, and whose answer has not arrived.
pub struct Transaction<R> {
    set: SetIndex,
    pub request: R,
    /// It is for a store.
    is_exclusive: bool,
    /// Another L1 has a copy, or has asked for one since.
    is_shared: bool,
    /// Another L1 has asked since to write the line.
    is_lost: bool,
    /// Those that get the line from this L1 once it is here.
    pub forwards: Vec<SetIndex>,
}

/// How a request is answered.
pub struct Reply {
    pub supplier: Supplier,
    /// The L1 has the data, and only needs the right to write.
    pub is_upgrade: bool,
    /// Other L1s had to look at their tags.
    pub has_snooped: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Supplier {
    /// No L1 has changed the line: L2 sends it, or the crossbar grants the upgrade.
    Below,
    /// The L1 that has changed it.
    Owner,
    /// The L1 that will change it as soon as it arrives there.
    NextOwner,
}

impl<R> Coherence<R> {
    pub fn new<T>(l1: &CacheLevel<T>) -> Self {
        let transactions = l1.banks.iter().map(|_| Vec::new()).collect();
        Self { filter: SnoopFilter::default(), transactions, counts: CoherenceCounts::default() }
    }

    /// Lets a request for the line of `set` take effect on the other L1s.
    #[inline]
    pub fn snoop<T: Copy>(&mut self, l1: &mut CacheLevel<T>, set: SetIndex, request: R) -> Reply {
        let (is_exclusive, holders) = (l1.awaits_store(set), self.filter.holders(set.line));
        let is_upgrade = holders.remove(set.cache);
        let others = holders.count();

        let mut supplier = Supplier::Below;
        if let Some(owner) = holders.owner {
            supplier = ask_owner(l1, &mut self.transactions, owner, set);
            take_rights(l1, &mut self.transactions, l1.tags.index(owner.into(), set.line), is_exclusive);
        }
        let is_shared = others > 0 && !is_exclusive;
        if is_shared {
            holders.sharers.extend(holders.owner.take_if(|_| supplier == Supplier::Below));
            holders.sharers.insert(set.cache);
        } else {
            holders.owner = Some(set.cache);
            for sharer in std::mem::take(&mut holders.sharers) {
                take_rights(l1, &mut self.transactions, l1.tags.index(sharer.into(), set.line), true);
            }
            self.counts.invalidations += others as u64;
        }

        self.counts.requests += 1;
        self.counts.snoops += others as u64;
        self.counts.upgrades += u64::from(is_upgrade);
        self.counts.transfers += u64::from(!is_upgrade && supplier != Supplier::Below);
        let transaction = Transaction { set, request, is_exclusive, is_shared, is_lost: false, forwards: Vec::new() };
        self.transactions[usize::from(set.bank)].push(transaction);
        Reply { supplier, is_upgrade, has_snooped: others > 0 }
    }

    /// Ends the transaction whose answer has reached the bank of `set`.
    #[inline]
    pub fn finish(&mut self, set: SetIndex) -> Transaction<R> {
        let transactions = &mut self.transactions[usize::from(set.bank)];
        let place = transactions.iter().position(|transaction| transaction.set == set);
        transactions.swap_remove(place.expect("only a request is answered"))
    }

    /// Notes that `cache` has dropped a line of its own accord.
    #[inline]
    pub fn evict(&mut self, cache: u16, line: Line) {
        self.counts.evictions += 1;
        self.filter.remove(line, cache);
    }
}

impl<R> Transaction<R> {
    /// Whether a store has joined a load's request, whose line may not be written. It must ask again.
    #[inline]
    pub fn falls_short<T: Copy>(&self, l1: &CacheLevel<T>) -> bool {
        !self.is_exclusive && (self.is_shared || self.is_lost) && l1.awaits_store(self.set)
    }

    /// Lets the requests that came after it take effect on its line, now that it has been installed.
    #[inline]
    pub fn apply_snoops<T: Copy>(&self, l1: &mut CacheLevel<T>) {
        if self.is_shared || self.is_lost {
            take_rights::<T, R>(l1, &mut [], self.set, self.is_lost);
        }
    }
}

/// Who supplies the line of `asker`, of which `owner` holds or awaits the one copy that may have changed.
fn ask_owner<T, R>(l1: &CacheLevel<T>, all: &mut [Vec<Transaction<R>>], owner: u16, asker: SetIndex) -> Supplier {
    let set = l1.tags.index(owner.into(), asker.line);
    match (l1.tags.find(set), transaction_of(all, set)) {
        (Some(slot), _) if !l1.tags.slots[slot as usize].is_dirty() => Supplier::Below,
        (_, Some(transaction)) if !transaction.is_exclusive => Supplier::Below,
        (_, Some(transaction)) => {
            transaction.forwards.push(asker);
            Supplier::NextOwner
        }
        // The line is in a slot, or in an MSHR whose upgrade the crossbar has not taken yet.
        (_, None) => Supplier::Owner,
    }
}

/// Makes a copy shared, or invalid if the other L1 `writes`.
fn take_rights<T: Copy, R>(l1: &mut CacheLevel<T>, all: &mut [Vec<Transaction<R>>], set: SetIndex, writes: bool) {
    match (l1.tags.find(set), transaction_of(all, set)) {
        (Some(slot), _) if writes => l1.prefetches.useless += u64::from(l1.lose(set, slot)),
        (Some(slot), _) => l1.tags.share(slot),
        (None, Some(transaction)) if writes => transaction.is_lost = true,
        (None, Some(transaction)) => transaction.is_shared = true,
        // An upgrade learns from the filter that its copy has gone.
        (None, None) => {}
    }
}

fn transaction_of<R>(all: &mut [Vec<Transaction<R>>], set: SetIndex) -> Option<&mut Transaction<R>> {
    all.get_mut(usize::from(set.bank))?.iter_mut().find(|transaction| transaction.set == set)
}

impl<T: Copy> CacheLevel<T> {
    /// Moves a shared copy into the MSHR of a store that has missed it. Later accesses wait there for the upgrade.
    pub(super) fn start_upgrade(&mut self, set: SetIndex) {
        if let Some(slot) = self.tags.find(set) {
            self.prefetches.useful += u64::from(self.lose(set, slot));
        }
    }

    /// Empties a slot because its line is shared, with no write-back. Returns whether it was prefetched and unused.
    fn lose(&mut self, set: SetIndex, slot: SlotId) -> bool {
        if let Some(watch) = &mut self.watch {
            watch.sharing.lose(set);
        }
        self.tags.evict(slot).is_some_and(|slot| slot.is_unused())
    }

    #[inline]
    fn awaits_store(&self, set: SetIndex) -> bool {
        self.banks[usize::from(set.bank)].waiters.iter().any(|waiter| waiter.line == set.line && waiter.writes)
    }
}
