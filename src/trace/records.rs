//! One line of another tool's trace.

use super::lines::take_number;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Lackey,
    Dinero,
    ExtendedDinero,
    /// A label and an address, as many courses write them.
    Plain,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Instruction,
    Load,
    Store,
    /// A load, then a store.
    Modify,
    Flush,
    Invalidate,
    /// Lackey's note that a superblock starts.
    Nothing,
}

pub struct Record {
    pub kind: Kind,
    pub address: u64,
    pub size: u64,
}

impl Format {
    const ALL: [Self; 4] = [Self::Lackey, Self::Dinero, Self::ExtendedDinero, Self::Plain];

    pub fn name(self) -> &'static str {
        ["lackey", "Dinero", "extended Dinero", "plain"][self as usize]
    }

    /// What its lines look like.
    pub fn shape(self) -> &'static str {
        match self {
            Self::Lackey => "I, L, S or M, a hexadecimal address, a comma and a decimal size, as in ` L 1ffefff8a0,8`",
            Self::Dinero => "a label from 0 to 5 and a hexadecimal address, as in `0 1ffefff8a0`",
            Self::ExtendedDinero => "r, w, i, m, c or v, then a hexadecimal address and size, as in `r 1ffefff8a0 8`",
            Self::Plain => "r, w, l, s or i and an address, as in `r 0x1ffefff8a0`",
        }
    }

    /// The format in which `line` is valid. None is valid in two.
    pub fn of(line: &[u8], radix: u32) -> Option<Self> {
        Self::ALL.into_iter().find(|format| format.parse(line, radix).is_some())
    }

    /// The format that a faulty line looks most like.
    pub fn nearest_to(line: &[u8]) -> Self {
        match line.first().map(u8::to_ascii_lowercase) {
            Some(b'0'..=b'9') => Self::Dinero,
            Some(b'r' | b'w' | b'c' | b'v') => Self::ExtendedDinero,
            Some(b'i' | b'm') if line[0].is_ascii_lowercase() && !line.contains(&b',') => Self::ExtendedDinero,
            _ => Self::Lackey,
        }
    }

    /// `radix` is that of the address.
    #[inline(always)]
    pub fn parse(self, line: &[u8], radix: u32) -> Option<Record> {
        if self == Self::Plain {
            // An access of one byte touches the line of its address and no other, as courses count it.
            let (kind, mut address) = split_plain(line)?;
            return Some(Record { kind, address: take_number(&mut address, radix)?, size: 1 });
        }
        let [label, b' ' | b'\t', rest @ ..] = line else {
            let is_superblock = self == Self::Lackey && line.starts_with(b"SB ");
            return is_superblock.then_some(Record { kind: Kind::Nothing, address: 0, size: 1 });
        };
        let kind = match (self, label.to_ascii_lowercase()) {
            (Self::Lackey | Self::ExtendedDinero, b'i') | (Self::Dinero, b'2') => Kind::Instruction,
            // Dinero's "miscellaneous" access is a read that starts no prefetch.
            (Self::Lackey, b'l') | (Self::Dinero, b'0' | b'3') | (Self::ExtendedDinero, b'r' | b'm') => Kind::Load,
            (Self::Lackey, b's') | (Self::Dinero, b'1') | (Self::ExtendedDinero, b'w') => Kind::Store,
            (Self::Lackey, b'm') => Kind::Modify,
            (Self::Dinero, b'4') | (Self::ExtendedDinero, b'c') => Kind::Flush,
            (Self::Dinero, b'5') | (Self::ExtendedDinero, b'v') => Kind::Invalidate,
            _ => return None,
        };
        let mut rest = rest;
        let address = take_number(&mut rest, radix)?;
        // Dinero ignores the rest of a line, and its first form moves aligned words.
        let (address, size) = match self {
            Self::Lackey => {
                rest = rest.trim_ascii_start().strip_prefix(b",")?;
                (address, take_number(&mut rest, 10).filter(|_| rest.is_empty())?)
            }
            Self::Dinero => (address & !3, 4),
            _ => (address, take_number(&mut rest, 16)?),
        };
        Some(Record { kind, address, size })
    }
}

/// Whether the address in a plain line can only be hexadecimal.
pub fn shows_hexadecimal(line: &[u8]) -> bool {
    split_plain(line).is_some_and(|(_, address)| !address.iter().all(u8::is_ascii_digit))
}

/// The label and the address of a plain line, which may come in either order.
fn split_plain(line: &[u8]) -> Option<(Kind, &[u8])> {
    const LABELS: [(Kind, &[&str]); 3] = [
        (Kind::Load, &["r", "l", "read", "load"]),
        (Kind::Store, &["w", "s", "write", "store"]),
        (Kind::Instruction, &["i"]),
    ];
    let kind_of = |word: &[u8]| {
        let is_word = |label: &&str| label.as_bytes().eq_ignore_ascii_case(word);
        LABELS.iter().find(|(_, labels)| labels.iter().any(is_word)).map(|&(kind, _)| kind)
    };
    let mut words = line.split(|byte| b" \t,;:\"".contains(byte)).filter(|word| !word.is_empty());
    let (Some(first), Some(second), None) = (words.next(), words.next(), words.next()) else { return None };
    kind_of(first).map(|kind| (kind, second)).or_else(|| Some((kind_of(second)?, first)))
}
