//! Random choices that depend on the seed and on what is drawn, never on which core draws it.

const ROUNDS: usize = 6;
/// A Feistel network on fewer bits is measurably uneven.
const FEWEST_BITS: u32 = 6;

/// A random order of `0..size`, which takes no memory. So draws are distinct with no list of those taken.
///
/// It is a Feistel network over a power of two, applied again until it lands inside the range.
#[derive(Clone, Copy)]
pub struct Shuffle {
    size: u64,
    /// The masks of a position's low and high bits.
    halves: [u64; 2],
    keys: [u64; ROUNDS],
}

impl Shuffle {
    /// Shuffles with different `purpose`s are independent.
    pub fn new(seed: Option<u64>, purpose: usize, size: usize) -> Self {
        let bits = size.next_power_of_two().ilog2().max(FEWEST_BITS);
        let low = (1 << (bits / 2)) - 1;
        let keys = core::array::from_fn(|round| key(seed.unwrap_or(0), purpose, round));
        Self { size: size as u64, halves: [low, (1 << bits) - 1 - low], keys }
    }

    /// Where `n` goes.
    pub fn place(&self, n: usize) -> usize {
        let mut position = n as u64;
        loop {
            for (round, key) in self.keys.iter().enumerate() {
                let (read, changed) = (self.halves[round % 2], self.halves[1 - round % 2]);
                position ^= (mix((position & read) ^ key) >> 32) & changed;
            }
            if position < self.size {
                return position as usize;
            }
        }
    }

    /// A cheaper random order, for comparing only: different numbers have different ranks.
    pub fn rank(&self, n: usize) -> u64 {
        mix(n as u64 ^ self.keys[0].rotate_left(32))
    }
}

/// A number below `limit` that depends on `seed`, `sector` and `n` alone.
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
