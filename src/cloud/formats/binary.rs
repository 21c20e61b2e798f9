//! Records of fixed size, which most binary formats are made of.

use std::io::Read;

use super::{Contents, Fields, unreadable};
use crate::Result;
use crate::error::{mistake, require};

/// Far above any real point's record.
pub const LARGEST_RECORD: usize = 1 << 20;

/// The type of a stored number.
#[derive(Clone, Copy)]
pub struct Scalar {
    kind: char,
    pub size: usize,
    big_endian: bool,
}

impl Scalar {
    pub const F32: Self = Self { kind: 'f', size: 4, big_endian: false };

    /// `kind` is `i`, `u` or `f`, in either case.
    pub fn new(kind: &str, size: u64, big_endian: bool) -> Result<Self> {
        match (kind.to_lowercase().parse(), size) {
            (Ok(kind @ ('i' | 'u')), 1 | 2 | 4 | 8) | (Ok(kind @ 'f'), 2 | 4 | 8) => {
                Ok(Self { kind, size: size as usize, big_endian })
            }
            _ => Err(mistake!("there is no number of type `{kind}` with {size} bytes")),
        }
    }

    /// The number that `bytes` start with.
    #[inline]
    pub fn decode(self, bytes: &[u8]) -> f64 {
        fn word<const SIZE: usize>(bytes: &[u8], big_endian: bool) -> u64 {
            let mut word = [0; 8];
            word[..SIZE].copy_from_slice(&bytes[..SIZE]);
            if big_endian { u64::from_be_bytes(word) >> (64 - 8 * SIZE) } else { u64::from_le_bytes(word) }
        }
        let bits = match self.size {
            1 => word::<1>(bytes, self.big_endian),
            2 => word::<2>(bytes, self.big_endian),
            4 => word::<4>(bytes, self.big_endian),
            _ => word::<8>(bytes, self.big_endian),
        };
        let spare = 64 - 8 * self.size;
        match (self.kind, self.size) {
            ('f', 2) => half::f16::from_bits(bits as u16).into(),
            ('f', 4) => f32::from_bits(bits as u32).into(),
            ('f', _) => f64::from_bits(bits),
            ('i', _) => ((bits << spare).cast_signed() >> spare) as f64,
            _ => bits as f64,
        }
    }
}

/// A number's type, and its offset in the record.
pub type Column = (Scalar, usize);

/// Reads `count` points of `size` bytes each, in blocks, so that memory follows what the file holds and not what it
/// claims.
pub fn read_records(
    mut input: impl Read,
    count: usize,
    size: usize,
    fields: Fields<Column>,
    contents: &mut Contents,
) -> Result<()> {
    require!((1..=LARGEST_RECORD).contains(&size), "a record of {size} bytes is outside 1 to {LARGEST_RECORD}");
    let (mut block, per_block) = (Vec::new(), LARGEST_RECORD / size);
    for first in (0..count).step_by(per_block) {
        let wanted = per_block.min(count - first) * size;
        block.clear();
        input.by_ref().take(wanted as u64).read_to_end(&mut block).map_err(unreadable)?;
        require!(block.len() == wanted, "the file ends in record {} of {count}", first + block.len() / size + 1);
        for record in block.chunks_exact(size) {
            contents.push(&fields, |(scalar, offset)| Ok(scalar.decode(&record[offset..])))?;
        }
    }
    Ok(())
}
