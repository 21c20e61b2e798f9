//! Who last wrote each word, and who can see it.
//!
//! A store reaches a core with another view of memory by three steps, each of which must happen before the next: a
//! flush on the writer's side, an invalidation on the reader's side, and the load.

use rustc_hash::FxHashMap;

use super::order::{Event, Moment};
use crate::program::{CoreId, Topology, WORD};

/// What went wrong, between the core at hand and another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hazard {
    /// The other stored the word, and nothing orders the two.
    Unordered,
    Unpublished,
    Unacquired,
    /// The other loaded the word, and nothing orders that before this store.
    Overtaken,
    BothDirty,
    NeverCopiedOut,
}

/// Where, what, and with whom.
pub type Fault = (u64, Hazard, CoreId);

#[derive(Clone, Copy, Default)]
struct Word {
    stored: Option<Event>,
    /// The first flush after the store by its own core, and the first by another with the same view.
    published: [Option<Event>; 2],
}

/// A line that has been stored to.
struct Line {
    words: Box<[Word]>,
    /// The view that stored to it last.
    view: usize,
    /// Each core's last invalidation.
    acquired: FxHashMap<CoreId, Moment>,
}

/// A line in a scratchpad.
struct Held {
    copied_in: Moment,
    is_dirty: bool,
}

pub struct Shadow {
    target: Topology,
    lines: FxHashMap<u64, Line>,
    /// For each word, the last load, and the last one before it by another core. In pages, as most words have none.
    loads: FxHashMap<u64, Box<[[Event; 2]; PAGE]>>,
    held: Vec<FxHashMap<u64, Held>>,
}

const PAGE: usize = 256;

impl Shadow {
    pub fn new(target: Topology) -> Self {
        let held = (0..target.cores()).map(|_| FxHashMap::default()).collect();
        Self { target, lines: FxHashMap::default(), loads: FxHashMap::default(), held }
    }

    pub fn load(&mut self, now: &Moment, address: u64) -> Result<(), Fault> {
        let loads = self.loads_of(address);
        let earlier = if loads[0].core() == now.event.core() { loads[1] } else { loads[0] };
        *loads = [now.event, earlier];
        let (number, word) = self.split(address);
        let Some(line) = self.lines.get(&number) else { return Ok(()) };
        // What a scratchpad holds was read when it was copied in.
        let read_at = self.held[now.event.core()].get(&number).map_or(now, |held| &held.copied_in);
        line.check_visible(word, now, read_at, self.target).map_err(|(hazard, writer)| (address, hazard, writer))
    }

    pub fn store(&mut self, now: &Moment, address: u64) -> Result<(), Fault> {
        let (target, core, loads) = (self.target, now.event.core(), *self.loads_of(address));
        let ((number, word), view) = (self.split(address), target.view_of(core));
        let line = self.lines.entry(number).or_insert_with(|| Line {
            words: vec![Word::default(); target.line_size / WORD].into(),
            view,
            acquired: FxHashMap::default(),
        });
        let read_at = self.held[core].get_mut(&number).map_or(now, |held| {
            held.is_dirty = true;
            &held.copied_in
        });
        // The whole line will be written back, and so must be up to date here.
        let mut words =
            if std::mem::replace(&mut line.view, view) == view { word..word + 1 } else { 0..line.words.len() };
        let fault = words.find_map(|word| line.check_visible(word, now, read_at, target).err());
        let fault = fault
            .map(|(hazard, writer)| (if target.view_of(writer) == view { hazard } else { Hazard::BothDirty }, writer));
        let fault =
            fault.or(loads.iter().find(|&&load| !now.follows(load)).map(|load| (Hazard::Overtaken, load.core())));
        line.words[word] = Word { stored: Some(now.event), published: [None; 2] };
        fault.map_or(Ok(()), |(hazard, other)| Err((address, hazard, other)))
    }

    /// Flushes a line, and invalidates it unless `keeps`.
    pub fn flush(&mut self, now: &Moment, address: u64, keeps: bool) {
        let (target, core, (number, _)) = (self.target, now.event.core(), self.split(address));
        let Some(line) = self.lines.get_mut(&number) else { return };
        for Word { stored, published } in &mut line.words {
            if let Some(store) =
                stored.filter(|&store| target.view_of(store.core()) == target.view_of(core) && now.follows(store))
            {
                published[usize::from(store.core() != core)].get_or_insert(now.event);
            }
        }
        if !keeps {
            line.acquired.insert(core, now.clone());
        }
    }

    pub fn copy_in(&mut self, now: &Moment, address: u64) {
        let (number, _) = self.split(address);
        self.held[now.event.core()].insert(number, Held { copied_in: now.clone(), is_dirty: false });
    }

    pub fn copy_out(&mut self, core: CoreId, address: u64) {
        let (number, _) = self.split(address);
        self.held[core].entry(number).and_modify(|held| held.is_dirty = false);
    }

    pub fn discard(&mut self, core: CoreId) -> Result<(), Fault> {
        let lost = self.held[core].drain().filter(|(_, held)| held.is_dirty).map(|(number, _)| number).min();
        lost.map_or(Ok(()), |number| Err((number * self.target.line_size as u64, Hazard::NeverCopiedOut, core)))
    }

    /// The number of the line, and of the word in it.
    fn split(&self, address: u64) -> (u64, usize) {
        (address >> self.target.line_size.trailing_zeros(), (address as usize & (self.target.line_size - 1)) / WORD)
    }

    fn loads_of(&mut self, address: u64) -> &mut [Event; 2] {
        let word = address / WORD as u64;
        &mut self.loads.entry(word / PAGE as u64).or_insert_with(|| Box::new([[Event::default(); 2]; _]))
            [word as usize % PAGE]
    }
}

impl Line {
    /// Whether the last store to `word` is sure to be seen `now`, by a core that read the line at `read_at`.
    fn check_visible(
        &self,
        word: usize,
        now: &Moment,
        read_at: &Moment,
        target: Topology,
    ) -> Result<(), (Hazard, CoreId)> {
        let (Word { stored: Some(store), published }, core) = (self.words[word], now.event.core()) else {
            return Ok(());
        };
        if store.core() == core {
            return Ok(());
        }
        let view = target.view_of(core);
        let is_published = |moment: &Moment| published.iter().flatten().any(|&flush| moment.follows(flush));
        let is_fresh = |acquire: &Moment| is_published(acquire) && read_at.follows(acquire.event);
        let hazard = if !now.follows(store) {
            Hazard::Unordered
        } else if target.view_of(store.core()) == view {
            return Ok(());
        } else if !is_published(now) {
            Hazard::Unpublished
        } else if self.acquired.get(&core).is_some_and(is_fresh)
            || self.acquired.iter().any(|(&other, acquire)| target.view_of(other) == view && is_fresh(acquire))
        {
            return Ok(());
        } else {
            Hazard::Unacquired
        };
        Err((hazard, store.core()))
    }
}
