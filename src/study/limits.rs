//! A program's limits, as options and sweep files write them.

use crate::Result;
use crate::error::require;
use crate::machine::values;

pub fn bytes(text: &str) -> Result<u64> {
    values::size(text, 0..=usize::MAX).map(|bytes| bytes as u64)
}

pub fn instructions(text: &str) -> Result<u64> {
    let count = values::number(text, 1.0..=1e18)?;
    require!(count.fract() == 0.0, "{text} is not a whole number");
    Ok(count as u64)
}
