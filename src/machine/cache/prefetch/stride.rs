//! The stride prefetcher: it follows each core's load or store instructions whose address has taken the same step twice.

use std::mem::replace;

use rustc_hash::FxHashMap;

use super::{Demand, PrefetchSetup, Prefetcher};
use crate::program::{CoreId, Site};

pub struct Stride {
    setup: PrefetchSetup,
    streams: FxHashMap<(CoreId, Site), Stream>,
}

#[derive(Clone, Copy, Default)]
struct Stream {
    address: u64,
    stride: i64,
    /// The line from which it last looked ahead.
    line: u64,
}

impl Stride {
    pub fn new(setup: &PrefetchSetup) -> Self {
        Self { setup: *setup, streams: FxHashMap::default() }
    }
}

impl Prefetcher for Stride {
    fn observe(&mut self, &Demand { address, core, site, .. }: &Demand, wanted: &mut Vec<u64>) {
        let PrefetchSetup { degree, line_size, .. } = self.setup;
        let (stream, line) = (self.streams.entry((core, site)).or_default(), address & !(line_size - 1));
        let stride = address.wrapping_sub(replace(&mut stream.address, address)).cast_signed();
        let is_steady = replace(&mut stream.stride, stride) == stride && stride != 0;
        if is_steady && replace(&mut stream.line, line) != line {
            let step = if stride < 0 { stride.min(-(line_size as i64)) } else { stride.max(line_size as i64) };
            wanted.extend((1..=degree as i64).map(|ahead| address.wrapping_add_signed(step.wrapping_mul(ahead))));
        }
    }

    /// We assume that 16 entries of two addresses for each core would hold the streams of its loop.
    fn bits(&self) -> usize {
        self.setup.cores * 16 * 2 * 64
    }
}
