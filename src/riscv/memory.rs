//! A guest's memory: what is mapped, and a page table for the pages that it has touched.
//!
//! A page gets its frame on first use, so a thread's 8 MiB of stack cost only what it uses.

use std::collections::BTreeMap;
use std::ops::Range;

use super::hart::Fault;

/// Bytes in a page.
pub const PAGE: u64 = 4096;
/// Addresses lie below this.
pub const ADDRESS_SPACE: u64 = 1 << 39;

/// What may be done with a page. The bits are those of `mmap`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Protection(pub u8);

impl Protection {
    pub const READ: Self = Self(1);
    pub const WRITE: Self = Self(2);
    pub const READ_WRITE: Self = Self(3);
    pub const EXECUTE: Self = Self(4);

    pub fn allows(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

/// Keeps the entry of a page that has a frame from being 0.
const HAS_FRAME: u64 = 8;

pub struct Memory {
    /// By page: 0, or what takes an address in it to its place in `frames`, plus `HAS_FRAME` and its protection.
    pub(super) table: Vec<u64>,
    pub(super) frames: Vec<u8>,
    free_frames: Vec<usize>,
    /// Each frame's page, so that a larger table can be filled without reading the whole of the old one.
    pages: Vec<usize>,
    /// By start: each mapping's end and protection.
    mappings: BTreeMap<u64, (u64, Protection)>,
    most_bytes: u64,
    /// Rises whenever executable pages come or go.
    pub code_version: u64,
}

/// Accesses.
impl Memory {
    /// Nothing is mapped. A guest may touch `most_bytes`.
    pub fn new(most_bytes: u64) -> Self {
        Self {
            table: Vec::new(),
            frames: Vec::new(),
            free_frames: Vec::new(),
            pages: Vec::new(),
            mappings: BTreeMap::new(),
            most_bytes,
            code_version: 0,
        }
    }

    /// Up to 8 bytes, little-endian.
    #[inline(always)]
    pub fn load(&mut self, address: u64, bytes: u8) -> Result<u64, Fault> {
        let mut value = [0; 8];
        match self.place_in_page(address, bytes, Protection::READ) {
            Some(place) => value[..bytes.into()].copy_from_slice(&self.frames[place]),
            None => self.read(address, &mut value[..bytes.into()])?,
        }
        Ok(u64::from_le_bytes(value))
    }

    #[inline(always)]
    pub fn store(&mut self, address: u64, bytes: u8, value: u64) -> Result<(), Fault> {
        let value = &value.to_le_bytes()[..bytes.into()];
        match self.place_in_page(address, bytes, Protection::WRITE) {
            Some(place) => self.frames[place].copy_from_slice(value),
            None => self.write(address, value)?,
        }
        Ok(())
    }

    #[inline(never)]
    pub fn read(&mut self, address: u64, bytes: &mut [u8]) -> Result<(), Fault> {
        self.by_page(address, bytes.len(), Protection::READ, |part, frame| bytes[part].copy_from_slice(frame))
    }

    #[inline(never)]
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Fault> {
        self.by_page(address, bytes.len(), Protection::WRITE, |part, frame| frame.copy_from_slice(&bytes[part]))
    }

    pub fn load_words<const N: usize>(&mut self, address: u64) -> Result<[u64; N], Fault> {
        let mut words = [[0; 8]; N];
        self.read(address, words.as_flattened_mut())?;
        Ok(words.map(u64::from_le_bytes))
    }

    /// The bytes before the next 0, or the first `most` of them.
    pub fn read_string(&mut self, address: u64, most: usize) -> Result<Vec<u8>, Fault> {
        let bytes = (0..most as u64).map(|offset| self.load(address.wrapping_add(offset), 1).map(|byte| byte as u8));
        bytes.take_while(|byte| *byte != Ok(0)).collect()
    }

    /// The contents of all pages that it has touched, in no useful order.
    pub fn frames(&self) -> &[u8] {
        &self.frames
    }

    /// Two bytes of code.
    pub fn fetch(&mut self, address: u64) -> Option<u32> {
        let mut half = [0; 2];
        self.by_page(address, 2, Protection::EXECUTE, |part, frame| half[part].copy_from_slice(frame)).ok()?;
        Some(u16::from_le_bytes(half).into())
    }

    /// Where in `frames` some bytes are, if they lie in one page that has a frame and allows the access.
    #[inline(always)]
    fn place_in_page(&self, address: u64, bytes: u8, access: Protection) -> Option<Range<usize>> {
        let entry = *self.table.get(usize::try_from(address / PAGE).ok()?)?;
        let start = address.wrapping_add(entry & !(PAGE - 1)) as usize;
        (Protection(entry as u8).allows(access) && address % PAGE + u64::from(bytes) <= PAGE)
            .then_some(start..start.wrapping_add(bytes.into()))
    }

    /// Gives `visit` each part of an access that lies in one page, and its bytes.
    fn by_page(
        &mut self,
        address: u64,
        length: usize,
        access: Protection,
        mut visit: impl FnMut(Range<usize>, &mut [u8]),
    ) -> Result<(), Fault> {
        let mut done = 0;
        while done < length {
            let at = address.wrapping_add(done as u64);
            let start = match self.place_in_page(at, 1, access) {
                Some(place) => place.start,
                None => self.add_frame(at, access)? + (at % PAGE) as usize,
            };
            let count = (length - done).min((PAGE - at % PAGE) as usize);
            visit(done..done + count, &mut self.frames[start..start + count]);
            done += count;
        }
        Ok(())
    }

    #[cold]
    fn add_frame(&mut self, address: u64, access: Protection) -> Result<usize, Fault> {
        let refusal = if access == Protection::WRITE { Fault::Store(address) } else { Fault::Load(address) };
        let protection = self.protection_at(address).filter(|protection| protection.allows(access)).ok_or(refusal)?;
        let page = (address / PAGE) as usize;
        if page >= self.table.len() {
            self.grow_table((page + 1).next_power_of_two())?;
        }
        let frame = self.free_frames.pop().unwrap_or(self.frames.len());
        if frame == self.frames.len() {
            if frame as u64 >= self.most_bytes || self.frames.try_reserve(PAGE as usize).is_err() {
                return Err(Fault::OutOfMemory);
            }
            self.frames.resize(frame + PAGE as usize, 0);
            self.pages.push(page);
        }
        self.pages[frame / PAGE as usize] = page;
        self.table[page] = (frame as u64).wrapping_sub(page as u64 * PAGE) | HAS_FRAME | u64::from(protection.0);
        Ok(frame)
    }

    /// The host gives a zeroed table no memory until it is written.
    fn grow_table(&mut self, pages: usize) -> Result<(), Fault> {
        Vec::<u64>::new().try_reserve_exact(pages).map_err(|_| Fault::OutOfMemory)?;
        let old = std::mem::replace(&mut self.table, vec![0; pages]);
        self.pages.iter().for_each(|&page| self.table[page] = old[page]);
        Ok(())
    }
}

/// Mappings. All ranges are whole pages below [`ADDRESS_SPACE`].
impl Memory {
    /// Makes `addresses` zeroed memory, in place of what was there.
    pub fn map(&mut self, addresses: Range<u64>, protection: Protection) {
        self.clear(addresses.clone());
        self.protect(addresses, protection);
    }

    pub fn unmap(&mut self, addresses: Range<u64>) {
        self.clear(addresses.clone());
        self.cut_out(addresses);
    }

    /// Maps `addresses` with `protection`, and keeps their contents.
    pub fn protect(&mut self, Range { mut start, mut end }: Range<u64>, mut protection: Protection) {
        if start >= end {
            return;
        }
        // As on RISC-V, what can be written can be read.
        protection.0 |= u8::from(protection.allows(Protection::WRITE));
        self.code_version += u64::from(protection.allows(Protection::EXECUTE));
        self.cut_out(start..end);
        let pages = self.pages_in_table(start..end);
        for entry in self.table[pages].iter_mut().filter(|entry| **entry != 0) {
            *entry = *entry & !(HAS_FRAME - 1) | u64::from(protection.0);
        }
        if let Some((&below, _)) =
            self.mappings.range(..start).next_back().filter(|(_, old)| **old == (start, protection))
        {
            start = below;
        }
        if let Some(&(above, _)) = self.mappings.get(&end).filter(|old| old.1 == protection) {
            self.mappings.remove(&std::mem::replace(&mut end, above));
        }
        self.mappings.insert(start, (end, protection));
    }

    /// Zeroes `addresses`, by taking their frames away.
    pub fn clear(&mut self, addresses: Range<u64>) {
        for page in self.pages_in_table(addresses) {
            if self.table[page] != 0 {
                let frame =
                    (page as u64 * PAGE).wrapping_add(std::mem::take(&mut self.table[page]) & !(PAGE - 1)) as usize;
                self.frames[frame..frame + PAGE as usize].fill(0);
                self.free_frames.push(frame);
            }
        }
    }

    /// Gives the frames of `addresses` to the pages from `to` on, which have none.
    pub fn move_frames(&mut self, addresses: Range<u64>, to: u64) -> Result<(), Fault> {
        let end = ((to + (addresses.end - addresses.start)) / PAGE) as usize;
        if end > self.table.len() {
            self.grow_table(end.next_power_of_two())?;
        }
        for (old, new) in self.pages_in_table(addresses.clone()).zip((to / PAGE) as usize..) {
            if self.table[old] != 0 {
                self.table[new] = std::mem::take(&mut self.table[old]).wrapping_add(addresses.start.wrapping_sub(to));
                let frame = (new as u64 * PAGE).wrapping_add(self.table[new]) / PAGE;
                self.pages[frame as usize] = new;
            }
        }
        Ok(())
    }

    /// The protection of the mapping that holds `address`.
    pub fn protection_at(&self, address: u64) -> Option<Protection> {
        self.mappings.range(..=address).next_back().filter(|(_, (end, _))| address < *end).map(|(_, mapping)| mapping.1)
    }

    /// Every mapping, by address.
    pub fn mappings(&self) -> impl ExactSizeIterator<Item = Range<u64>> {
        self.mappings.iter().map(|(&start, &(end, _))| start..end)
    }

    /// How many bytes of `addresses` are mapped.
    pub fn mapped_bytes(&self, Range { start, end }: Range<u64>) -> u64 {
        let overlapping = self.mappings.range(..end).rev().take_while(|(_, mapping)| mapping.0 > start);
        overlapping.map(|(&from, &(to, _))| to.min(end) - from.max(start)).sum()
    }

    fn cut_out(&mut self, Range { start, end }: Range<u64>) {
        while start < end
            && let Some((&from, &(to, protection))) =
                self.mappings.range(..end).next_back().filter(|(_, old)| old.0 > start)
        {
            self.code_version += u64::from(protection.allows(Protection::EXECUTE));
            self.mappings.remove(&from);
            let rests = [from..start, end..to].into_iter().filter(|rest| !rest.is_empty());
            self.mappings.extend(rests.map(|rest| (rest.start, (rest.end, protection))));
        }
    }

    fn pages_in_table(&self, addresses: Range<u64>) -> Range<usize> {
        let page = |address: u64| (address / PAGE).min(self.table.len() as u64) as usize;
        page(addresses.start)..page(addresses.end)
    }
}
