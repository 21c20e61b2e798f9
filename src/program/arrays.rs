//! Names for ranges of addresses, so that reports can speak of `points` and not of 0x40000000.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Mutex;

use indexmap::IndexMap;

use super::Chunk;

/// Where an array, or a part of one, lies.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Allocation {
    /// The array's name.
    pub name: &'static str,
    /// Its bytes.
    pub addresses: Range<u64>,
    /// The index of its first element.
    pub first: usize,
    /// Bytes in an element.
    pub element_size: usize,
}

impl Allocation {
    /// One whose elements are not known.
    pub fn of_bytes(name: &'static str, addresses: Range<u64>) -> Self {
        Self { name, addresses, first: 0, element_size: 1 }
    }
}

/// An array's place in [`Arrays::names`].
pub type ArrayId = u16;

/// Allocations that do not overlap. Those with one name are one array.
#[derive(Clone, Debug)]
pub struct Arrays {
    by_start: BTreeMap<u64, (Allocation, ArrayId)>,
    /// By name: the bytes that it has now, and the most that it has had.
    sizes: IndexMap<&'static str, (u64, u64)>,
    version: u64,
}

impl Default for Arrays {
    fn default() -> Self {
        Self { by_start: BTreeMap::new(), sizes: IndexMap::from([("other", (0, 0))]), version: 0 }
    }
}

impl Arrays {
    /// Names some addresses, in place of any name that they had. Names past the last [`ArrayId`] count as `other`.
    pub fn insert(&mut self, allocation: Allocation) {
        if allocation.addresses.is_empty() {
            return;
        }
        self.remove(allocation.addresses.clone());
        let is_full = self.sizes.len() > usize::from(ArrayId::MAX) && !self.sizes.contains_key(allocation.name);
        let entry = self.sizes.entry(if is_full { "other" } else { allocation.name });
        let id = entry.index() as ArrayId;
        let (now, most) = entry.or_default();
        *now += allocation.addresses.end - allocation.addresses.start;
        *most = (*now).max(*most);
        self.by_start.insert(allocation.addresses.start, (allocation, id));
    }

    /// Takes the names off `addresses`. An allocation that reaches beyond them keeps the rest.
    pub fn remove(&mut self, Range { start, end }: Range<u64>) {
        self.version += 1;
        let overlaps = |(allocation, _): &&(Allocation, _)| allocation.addresses.end > start;
        let overlapping: Vec<_> =
            self.by_start.range(..end).rev().map(|(_, entry)| entry).take_while(overlaps).cloned().collect();
        for (old, id) in overlapping {
            let Range { start: old_start, end: old_end } = old.addresses;
            self.by_start.remove(&old_start);
            self.sizes[usize::from(id)].0 -= old_end.min(end) - old_start.max(start);
            for addresses in [old_start..start, end..old_end].into_iter().filter(|rest| !rest.is_empty()) {
                let first = old.first + (addresses.start - old_start) as usize / old.element_size;
                self.by_start.insert(addresses.start, (Allocation { addresses, first, ..old }, id));
            }
        }
    }

    /// The allocation that holds `address`.
    pub fn find(&self, address: u64) -> Option<&Allocation> {
        let (_, (allocation, _)) = self.by_start.range(..=address).next_back()?;
        allocation.addresses.contains(&address).then_some(allocation)
    }

    /// The array that `address` belongs to, which is 0 for none, and the addresses around it that do so too.
    pub fn locate(&self, address: u64) -> (ArrayId, Range<u64>) {
        match self.by_start.range(..=address).next_back() {
            Some((_, (allocation, id))) if address < allocation.addresses.end => (*id, allocation.addresses.clone()),
            below => {
                let start = below.map_or(0, |(_, (allocation, _))| allocation.addresses.end);
                (0, start..self.by_start.range(address..).next().map_or(u64::MAX, |(&above, _)| above))
            }
        }
    }

    /// Every allocation, by address.
    pub fn iter(&self) -> impl Iterator<Item = &Allocation> {
        self.by_start.values().map(|(allocation, _)| allocation)
    }

    /// Each array's name, and the most bytes that it has had at once. The first is `other`.
    pub fn names(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.sizes.iter().map(|(&name, &(_, most))| (name, most))
    }

    /// Changes whenever the allocations do.
    pub fn version(&self) -> u64 {
        self.version
    }
}

/// Finds the arrays that steps touch, mostly without a search: an instruction tends to stay in one, and a page to hold one.
pub struct Locator {
    /// What was last found for each, modulo their number.
    by_site: Box<[Found; 256]>,
    by_page: Box<[Found; 256]>,
}

#[derive(Clone)]
struct Found {
    array: ArrayId,
    addresses: Range<u64>,
    version: u64,
}

impl Default for Locator {
    fn default() -> Self {
        let nothing = Box::new([const { Found { array: 0, addresses: 0..0, version: 0 } }; _]);
        Self { by_site: nothing.clone(), by_page: nothing }
    }
}

impl Locator {
    /// Gives each step of `chunk` that has no array yet the one that it touches among `arrays`.
    pub fn locate_steps(&mut self, chunk: &mut Chunk, arrays: &Arrays) {
        chunk.arrays.extend(chunk.steps[chunk.arrays.len()..].iter().map(|step| {
            let holds = |found: &Found| found.version == arrays.version && found.addresses.contains(&step.operand);
            let of_site = &mut self.by_site[step.site().index() % 256];
            if !holds(of_site) {
                let of_page = &mut self.by_page[(step.operand >> 12) as usize % 256];
                if !holds(of_page) {
                    let (array, addresses) = arrays.locate(step.operand);
                    *of_page = Found { array, addresses, version: arrays.version };
                }
                of_site.clone_from(of_page);
            }
            of_site.array
        }));
    }
}

/// Keeps one copy of a phase's or an array's name for as long as tilesim runs.
pub fn intern(name: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().expect("nothing panics under this lock");
    names.get(name).copied().unwrap_or_else(|| {
        let name: &'static str = name.to_owned().leak();
        names.insert(name);
        name
    })
}
