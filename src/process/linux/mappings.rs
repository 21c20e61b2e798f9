//! The address space: the heap, and what `mmap` adds.

use std::ops::Range;

use super::errno::{Errno, Reply};
use crate::process::Process;
use crate::riscv::{ADDRESS_SPACE, PAGE, Protection};

/// Of the main thread, and by default of the others.
pub const STACK_SIZE: u64 = 8 << 20;
/// Between the heap's limit and the main stack, so that a large frame that overflows does not land in the heap.
const STACK_GAP: u64 = 256 << 20;
/// As on Linux.
const MOST_MAPPINGS: usize = 65_530;

/// The heap follows the program. The main stack ends at a whole GiB above that, and all other mappings lie higher.
pub struct Layout {
    heap: Range<u64>,
    pub stack: Range<u64>,
}

impl Layout {
    pub fn after(program_end: u64) -> Self {
        let stack_end = (program_end + 2 * STACK_GAP).next_multiple_of(1 << 30);
        Self { heap: program_end..program_end, stack: stack_end - STACK_SIZE..stack_end }
    }
}

impl Process {
    pub(super) fn move_break(&mut self, end: u64) -> u64 {
        let Layout { heap, stack } = &mut self.linux.layout;
        if (heap.start..stack.start - STACK_GAP).contains(&end) {
            let [old, new] = [std::mem::replace(&mut heap.end, end), end].map(|end| end.next_multiple_of(PAGE));
            if new < old { self.memory.unmap(new..old) } else { self.memory.map(old..new, Protection::READ_WRITE) }
        }
        heap.end
    }

    /// The start of the lowest gap of `length` bytes above the main stack.
    pub(in crate::process) fn find_free(&self, length: u64) -> Option<u64> {
        let mut start = self.linux.layout.stack.end + PAGE;
        for mapping in self.memory.mappings() {
            if mapping.start >= start + length {
                break;
            }
            start = start.max(mapping.end);
        }
        (start + length <= ADDRESS_SPACE).then_some(start)
    }

    pub(super) fn map_pages(
        &mut self,
        address: u64,
        length: u64,
        protection: u64,
        flags: u64,
        descriptor: u64,
        offset: u64,
    ) -> Reply {
        const SHARED: u64 = 0x01;
        const FIXED: u64 = 0x10;
        const ANONYMOUS: u64 = 0x20;
        let size =
            self.pages(PAGE, length).map_err(|_| if length == 0 { Errno::INVALID } else { Errno::NO_MEMORY })?.end
                - PAGE;
        let start = if flags & FIXED != 0 { address } else { self.find_free(size).ok_or(Errno::NO_MEMORY)? };
        let (pages, protection) = (self.pages(start, length)?, Protection(protection as u8 & 7));
        if flags & ANONYMOUS != 0 {
            self.memory.map(pages, protection);
            return Ok(start);
        }
        // A file's pages are copies, so stores to them would not reach it.
        if flags & SHARED != 0 && protection.allows(Protection::WRITE) {
            return Err(Errno::NO_DEVICE.into());
        }
        self.memory.map(pages.clone(), Protection::READ_WRITE);
        self.read_into(descriptor, &[(start, length)], Some(offset))
            .inspect_err(|_| self.memory.unmap(pages.clone()))?;
        self.memory.protect(pages, protection);
        Ok(start)
    }

    pub(super) fn unmap_pages(&mut self, address: u64, length: u64) -> Reply {
        self.memory.unmap(self.pages(address, length)?);
        Ok(0)
    }

    pub(super) fn protect_pages(&mut self, address: u64, length: u64, protection: u64) -> Reply {
        if length > 0 {
            self.memory.protect(self.mapped_pages(address, length)?, Protection(protection as u8 & 7));
        }
        Ok(0)
    }

    pub(super) fn remap_pages(&mut self, address: u64, old_length: u64, length: u64, flags: u64) -> Reply {
        const MAY_MOVE: u64 = 1;
        let (old, new) =
            (self.mapped_pages(address, old_length)?, self.pages(address, length).map_err(|_| Errno::NO_MEMORY)?);
        let protection = self.memory.protection_at(address).ok_or(Errno::BAD_ADDRESS)?;
        if new.end <= old.end {
            self.memory.unmap(new.end..old.end);
        } else if self.memory.mapped_bytes(old.end..new.end) == 0 {
            self.memory.map(old.end..new.end, protection);
        } else {
            let start = self.find_free(new.end - address).filter(|_| flags == MAY_MOVE).ok_or(Errno::NO_MEMORY)?;
            self.memory.move_frames(old.clone(), start)?;
            self.memory.unmap(old);
            self.memory.protect(start..start + (new.end - address), protection);
            return Ok(start);
        }
        Ok(address)
    }

    pub(super) fn advise(&mut self, address: u64, length: u64, advice: u64) -> Reply {
        const DONT_NEED: u64 = 4;
        // The program's own pages would have to come back from its file.
        if advice == DONT_NEED && length > 0 && address >= self.linux.layout.heap.start {
            self.memory.clear(self.pages(address, length)?);
        }
        Ok(0)
    }

    /// Checks that a call may change the pages that hold these bytes.
    fn pages(&self, address: u64, length: u64) -> Result<Range<u64>, Errno> {
        if !address.is_multiple_of(PAGE)
            || address == 0
            || length == 0
            || address.saturating_add(length) > ADDRESS_SPACE
        {
            return Err(Errno::INVALID);
        }
        (self.memory.mappings().len() < MOST_MAPPINGS)
            .then(|| address..address + length.next_multiple_of(PAGE))
            .ok_or(Errno::NO_MEMORY)
    }

    fn mapped_pages(&self, address: u64, length: u64) -> Result<Range<u64>, Errno> {
        let pages = self.pages(address, length)?;
        (self.memory.mapped_bytes(pages.clone()) == pages.end - pages.start).then_some(pages).ok_or(Errno::NO_MEMORY)
    }
}
