//! What a process tells the stale-read checker of itself.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Process, Symbols};
use crate::program::{Program, Site};

pub fn next_id() -> u64 {
    static PROCESSES: AtomicU64 = AtomicU64::new(0);
    PROCESSES.fetch_add(1, Ordering::Relaxed)
}

impl Program for Process {
    fn id(&self) -> u64 {
        self.id
    }

    fn is_launched(&self) -> bool {
        self.launch.is_some()
    }

    fn describe_site(&self, site: Site) -> String {
        // A site has only an address's low bits. Code lies together, so the others are those of the entry.
        let address = site.address_near(self.executable.entry());
        Symbols::of(&self.executable).locate(address).to_string()
    }

    fn global_at(&self, address: u64) -> Option<(String, Range<u64>)> {
        Symbols::of(&self.executable).global_at(address)
    }
}
