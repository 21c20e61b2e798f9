//! The banks' ports, packed so that a hit reads one word.

use crate::machine::Cycle;
use crate::machine::port::Port;

const CLOSED: u64 = 1 << 63;

pub struct Gates {
    /// By bank: when its first port is free, plus `CLOSED`. With a word for any `u16`, an index needs no check.
    pub first: Box<[u64; 1 << u16::BITS]>,
    /// Each bank's other ports, none of which is free sooner.
    others: Box<[Port]>,
    others_per_bank: usize,
}

impl Gates {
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
}

/// [`Gates::hold`] for the `gate` of an open bank with one port. It does nothing for a closed one.
#[inline(always)]
pub fn hold_only_port(gate: &mut u64, now: Cycle, cycles: Cycle) -> Option<Cycle> {
    let start = if *gate <= now { now } else { Some(*gate).filter(|&free_at| free_at < CLOSED)? };
    *gate = start + cycles;
    Some(start)
}
