//! Distinct positions, uniformly at random.
//!
//! Pick `n` is where a keyed permutation sends `n`. So picks are distinct with no list of those taken, and GPEs need
//! not talk. The permutation is a Feistel network over a power of two, applied again until it lands inside the cloud.

use super::Job;
use super::blind::Blind;
use crate::program::{Core, Probe, blocks};

pub struct Random;

const ROUNDS: usize = 6;
/// A Feistel network on fewer bits is measurably uneven.
const FEWEST_BITS: u32 = 6;

blocks! {
    ROUND {
        Int(pick) -> h; Int(h) -> h; IntMul(h) -> h; Int(h) -> t; Int(h, t) -> h; IntMul(h) -> h;
        Int(h) -> h; Int(h) -> h; Int(h, pick) -> pick;
    }
    IS_INSIDE { Branch(pick) }
}

impl Blind for Random {
    fn pick<P: Probe>(&self, core: &mut Core<'_, P>, job: Job, n: usize) -> usize {
        let bits = job.size().next_power_of_two().ilog2().max(FEWEST_BITS);
        let low = (1 << (bits / 2)) - 1;
        let high = (1 << bits) - 1 - low;
        let mut position = n as u64;
        loop {
            for round in 0..ROUNDS {
                core.run(&ROUND);
                let (read, changed) = if round % 2 == 0 { (low, high) } else { (high, low) };
                // The keys depend on the seed alone, so they arrive with the job.
                let key = key(job.seed.unwrap_or(0), 0, round);
                position ^= (mix((position & read) ^ key) >> 32) & changed;
            }
            if core.branch(&IS_INSIDE, position < job.size() as u64) {
                return position as usize;
            }
        }
    }
}

/// A number below `limit` that depends on `seed`, `sector` and `n` alone, and so not on which core draws it.
pub fn draw(seed: u64, sector: usize, n: usize, limit: usize) -> usize {
    ((u128::from(key(seed, sector, n)) * limit as u128) >> 64) as usize
}

fn key(seed: u64, sector: usize, n: usize) -> u64 {
    [sector, n].into_iter().fold(mix(!seed), |key, part| mix(key.rotate_left(32) ^ part as u64))
}

/// Spreads every bit of `x` over the high bits. The multipliers are those of SplitMix64.
fn mix(x: u64) -> u64 {
    let x = x.wrapping_mul(0xbf58_476d_1ce4_e5b9);
    (x ^ (x >> 32)).wrapping_mul(0x94d0_49bb_1331_11eb)
}
