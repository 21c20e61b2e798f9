//! The stride prefetcher: it follows each load or store instruction whose address has taken the same step twice.

use rustc_hash::FxHashMap;

use crate::program::Site;

/// One core's.
#[derive(Clone, Default)]
pub struct StrideTable(FxHashMap<Site, Stream>);

#[derive(Clone, Copy, Default)]
struct Stream {
    address: u64,
    stride: i64,
    /// The line from which it last looked ahead.
    line: u64,
}

impl StrideTable {
    /// The addresses to prefetch after an access: none unless the stride is steady, and then `degree` once in a line.
    pub fn observe(
        &mut self,
        site: Site,
        address: u64,
        line_size: u64,
        degree: u64,
    ) -> impl Iterator<Item = u64> + use<> {
        let (stream, line) = (self.0.entry(site).or_default(), address & !(line_size - 1));
        let stride = address.wrapping_sub(std::mem::replace(&mut stream.address, address)).cast_signed();
        let is_steady = std::mem::replace(&mut stream.stride, stride) == stride && stride != 0;
        let count = if is_steady && std::mem::replace(&mut stream.line, line) != line { degree as i64 } else { 0 };
        let step = if stride < 0 { stride.min(-(line_size as i64)) } else { stride.max(line_size as i64) };
        (1..count + 1).map(move |n| address.wrapping_add_signed(step.wrapping_mul(n)))
    }
}
