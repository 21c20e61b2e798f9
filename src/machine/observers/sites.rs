//! Stalls and misses for each instruction.

use std::ops::{Index, IndexMut};

use super::ArrayCounts;
use crate::machine::Stalls;
use crate::program::Site;

const PAGE_SITES: usize = 256;

/// What timing has seen of one instruction, over all cores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SiteCounts {
    /// The cycles that depend on misses and on other cores. Those under `Compute` were lost to mispredictions.
    pub stalls: Stalls,
    /// Its accesses at L1.
    pub l1: ArrayCounts,
    /// The requests at L2 that they led to, prefetches included.
    pub l2: ArrayCounts,
}

/// A value for every site. Pages of them are made as they are needed, which is faster than hashing.
#[derive(Default)]
pub struct SiteTable<T> {
    pages: Vec<Option<Box<[T; PAGE_SITES]>>>,
    unused: T,
}

impl<T: Copy + Default + PartialEq> SiteTable<T> {
    /// Those whose value has changed.
    pub fn sites(&self) -> impl Iterator<Item = Site> {
        let pages = self.pages.iter().enumerate().filter(|(_, page)| page.is_some());
        let numbers = pages.flat_map(|(page, _)| page * PAGE_SITES..(page + 1) * PAGE_SITES);
        numbers.map(|number| Site::numbered(number as u64)).filter(|&site| self[site] != self.unused)
    }
}

impl<T> Index<Site> for SiteTable<T> {
    type Output = T;

    fn index(&self, site: Site) -> &T {
        let page = self.pages.get(site.index() / PAGE_SITES).and_then(Option::as_ref);
        page.map_or(&self.unused, |page| &page[site.index() % PAGE_SITES])
    }
}

impl<T: Copy> IndexMut<Site> for SiteTable<T> {
    #[inline(always)]
    fn index_mut(&mut self, site: Site) -> &mut T {
        let page = site.index() / PAGE_SITES;
        if !matches!(self.pages.get(page), Some(Some(_))) {
            std::hint::cold_path();
            self.pages.resize(self.pages.len().max(page + 1), None);
            self.pages[page] = Some(Box::new([self.unused; _]));
        }
        &mut self.pages[page].as_mut().expect("it has just been made")[site.index() % PAGE_SITES]
    }
}
