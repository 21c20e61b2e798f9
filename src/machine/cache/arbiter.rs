//! Which request gets a bank's port, and when.

use crate::machine::port::Port;
use crate::program::Cycle;

const CLOSED: u64 = 1 << 63;

/// The ports of all banks of a level.
pub struct PortArbiter {
    /// By bank: when its first port is free, plus `CLOSED`. With a word for any `u16`, an index needs no check.
    first: Box<[u64; 1 << u16::BITS]>,
    /// Each bank's other ports, none of which is free sooner.
    others: Box<[Port]>,
    others_per_bank: usize,
}

impl PortArbiter {
    pub fn new(banks: usize, ports: usize) -> Self {
        let first = vec![0; 1 << u16::BITS].try_into().expect("the lengths are equal");
        Self { first, others: vec![Port::default(); banks * (ports - 1)].into(), others_per_bank: ports - 1 }
    }

    /// A bank is open if no request is queued and an MSHR is free, so that the ports alone decide who is served when.
    #[inline(always)]
    pub fn is_open(&self, bank: u16) -> bool {
        self.first[usize::from(bank)] < CLOSED
    }

    #[inline(always)]
    pub fn set_open(&mut self, bank: u16, is_open: bool) {
        self.first[usize::from(bank)] = self.free_at(bank) | if is_open { 0 } else { CLOSED };
    }

    #[inline(always)]
    pub fn free_at(&self, bank: u16) -> Cycle {
        self.first[usize::from(bank)] & !CLOSED
    }

    /// Whether a bank could take a request at once.
    #[inline(always)]
    pub fn is_free(&self, bank: u16, now: Cycle) -> bool {
        self.first[usize::from(bank)] <= now
    }

    /// Takes the next `cycles` that any port has free from `now` on, and returns when they start.
    #[inline(always)]
    pub fn hold(&mut self, bank: u16, now: Cycle, cycles: Cycle) -> Cycle {
        let mut port = Port { free_at: self.free_at(bank) };
        let start = port.hold(now, cycles);
        if self.others_per_bank > 0 {
            port.yield_to(&mut self.others[usize::from(bank) * self.others_per_bank..][..self.others_per_bank]);
        }
        self.first[usize::from(bank)] = self.first[usize::from(bank)] & CLOSED | port.free_at;
        start
    }

    /// Where banks have one port each: what does the same as [`hold`](Self::hold) at an open bank, and nothing at a closed one.
    #[inline(always)]
    pub fn single_ports(&mut self) -> impl FnMut(u16, Cycle, Cycle) -> Option<Cycle> {
        let first = &mut *self.first;
        #[inline(always)]
        move |bank, now, cycles| {
            let free_at = &mut first[usize::from(bank)];
            let start = Some(now.max(*free_at)).filter(|&start| start < CLOSED)?;
            *free_at = start + cycles;
            Some(start)
        }
    }
}
