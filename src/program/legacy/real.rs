//! The float type of kernels.

use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Sub};

use super::Class;

/// An `f32` in a kernel. Tests count its operations, and hold them against those that the kernel's blocks declare.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Real(f32);

impl Real {
    /// Wraps a value from the host.
    pub const fn new(value: f32) -> Self {
        Self(value)
    }

    /// The bits, as they travel through a queue. As signed integers, those of non-negative values sort as they do.
    pub fn to_bits(self) -> u32 {
        self.0.to_bits()
    }

    /// Rounds down, and gives 0 for anything below it.
    pub fn to_whole(self) -> u32 {
        self.0 as u32
    }

    /// The smaller one, for one `FloatCompare` and no branch.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        if other < self { other } else { self }
    }

    /// The larger one, for one `FloatCompare` and no branch.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        if other > self { other } else { self }
    }
}

macro_rules! arithmetic {
    ($($operator:ident :: $method:ident is $class:ident),*) => {$(
        impl $operator for Real {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                executed::count(Class::$class);
                Self($operator::$method(self.0, other.0))
            }
        }
    )*};
}

arithmetic!(Add::add is FloatAdd, Sub::sub is FloatAdd, Mul::mul is FloatMul, Div::div is FloatDiv);

impl PartialOrd for Real {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        executed::count(Class::FloatCompare);
        self.0.partial_cmp(&other.0)
    }

    // The operators are spelled out because going through `partial_cmp` takes two comparisons.
    #[inline(always)]
    fn lt(&self, other: &Self) -> bool {
        executed::count(Class::FloatCompare);
        self.0 < other.0
    }

    #[inline(always)]
    fn gt(&self, other: &Self) -> bool {
        other.lt(self)
    }

    #[inline(always)]
    fn le(&self, other: &Self) -> bool {
        executed::count(Class::FloatCompare);
        self.0 <= other.0
    }

    #[inline(always)]
    fn ge(&self, other: &Self) -> bool {
        other.le(self)
    }
}

#[cfg(not(test))]
mod executed {
    #[inline(always)]
    pub fn count(_: super::Class) {}
}

#[cfg(test)]
pub(crate) mod executed {
    use super::Class;
    use std::cell::RefCell;

    thread_local!(static COUNTS: RefCell<[u64; 32]> = const { RefCell::new([0; 32]) });

    pub fn count(class: Class) {
        COUNTS.with_borrow_mut(|counts| counts[class as usize] += 1);
    }

    /// How many operations of `class` this thread has executed since it last asked.
    pub fn take(class: Class) -> u64 {
        COUNTS.with_borrow_mut(|counts| std::mem::take(&mut counts[class as usize]))
    }
}
