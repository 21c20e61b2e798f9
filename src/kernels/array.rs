//! Arrays of a [`Device`](super::Device), and how a kernel takes them as arguments.

use std::{cell::Cell, ops::Range};

use tilesim_kernels::{Parts, Point, Sampling, Shares};

use super::Request;

/// An array in a device's memory. It is cut into even parts, which on some machines start a line each.
pub struct Array<T> {
    /// The contents, if the device is the host. An input has them on any device.
    pub(super) on_host: Vec<T>,
    pub(super) address: u64,
    pub(super) shares: Shares,
    /// Elements from the start of one part to that of the next.
    pub(super) pitch: usize,
}

impl<T> Array<T> {
    pub fn len(&self) -> usize {
        self.shares.total()
    }

    /// Where part `n` is, in elements from the start.
    pub(super) fn place_of(&self, n: usize) -> Range<usize> {
        n * self.pitch..n * self.pitch + self.shares.len_of(n)
    }

    pub(super) fn address_of(&self, place: usize) -> u64 {
        self.address + place as u64 * size_of::<T>() as u64
    }

    /// For a kernel that takes `&[Cell<T>]`.
    pub fn cells(&mut self) -> AsCells<'_, T> {
        AsCells(self)
    }

    /// For a kernel that takes `Parts<T>`.
    pub fn parts(&mut self) -> AsParts<'_, T> {
        AsParts(self)
    }
}

pub struct AsCells<'a, T>(&'a mut Array<T>);
pub struct AsParts<'a, T>(&'a mut Array<T>);

/// A kernel's argument, in both its forms. `kernels/src/runtime/arguments.rs` reads the words.
pub trait Pass {
    type Native;
    fn native(self) -> Self::Native;
    fn words(&self) -> Vec<u64>;
}

impl<'a, T> Pass for &'a Array<T> {
    type Native = &'a [T];

    fn native(self) -> &'a [T] {
        &self.on_host
    }

    fn words(&self) -> Vec<u64> {
        vec![self.address, self.len() as u64, self.shares.count() as u64, self.pitch as u64]
    }
}

/// Each GPE gets its own part.
impl<'a, T> Pass for &'a mut Array<T> {
    type Native = &'a mut [T];

    fn native(self) -> &'a mut [T] {
        &mut self.on_host
    }

    fn words(&self) -> Vec<u64> {
        (&**self).words()
    }
}

impl<'a, T> Pass for AsCells<'a, T> {
    type Native = &'a [Cell<T>];

    fn native(self) -> Self::Native {
        Cell::from_mut(&mut self.0.on_host[..]).as_slice_of_cells()
    }

    fn words(&self) -> Vec<u64> {
        self.0.words()
    }
}

impl<'a, T: Copy> Pass for AsParts<'a, T> {
    type Native = Parts<'a, T>;

    fn native(self) -> Self::Native {
        let (shares, pitch) = (self.0.shares, self.0.pitch);
        Parts::new(self.0.cells().native(), shares, pitch)
    }

    fn words(&self) -> Vec<u64> {
        self.0.words()
    }
}

/// A request, with the array for its picks.
impl<'a> Pass for (Request<'a>, &'a mut Array<u32>) {
    type Native = Sampling<'a>;

    fn native(self) -> Self::Native {
        let (Request { points, seed, .. }, picks) = self;
        Sampling { points: points.native(), picks: picks.parts().native(), seed }
    }

    fn words(&self) -> Vec<u64> {
        let (Request { points, seed, .. }, picks) = self;
        [points.words(), picks.words(), vec![seed.is_some().into(), seed.unwrap_or(0)]].concat()
    }
}

macro_rules! pass_by_value {
    ($($kind:ty => $to_word:expr),*) => {$(
        impl Pass for $kind {
            type Native = Self;

            fn native(self) -> Self {
                self
            }

            fn words(&self) -> Vec<u64> {
                vec![$to_word(*self)]
            }
        }
    )*};
}

pass_by_value!(usize => |n| n as u64, u32 => u64::from, bool => u64::from, f32 => |x: f32| x.to_bits().into());

/// What the host can write to a machine's memory.
pub trait ToBytes: Copy {
    fn to_bytes(values: &[Self]) -> Vec<u8>;
}

impl ToBytes for u32 {
    fn to_bytes(values: &[Self]) -> Vec<u8> {
        values.iter().flat_map(|value| value.to_le_bytes()).collect()
    }
}

impl ToBytes for u64 {
    fn to_bytes(values: &[Self]) -> Vec<u8> {
        values.iter().flat_map(|value| value.to_le_bytes()).collect()
    }
}

impl ToBytes for Point {
    fn to_bytes(values: &[Self]) -> Vec<u8> {
        values.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect()
    }
}
