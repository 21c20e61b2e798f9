//! The axes, and the quarter turn that makes another one point up.

use std::{fmt, ops::Neg};

use serde::{Deserialize, Serialize};

/// One of a point's three coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Axis {
    X,
    Y,
    Z,
}

impl Axis {
    /// Each with its name.
    pub const NAMES: [(&str, Self); 3] = [("x", Self::X), ("y", Self::Y), ("z", Self::Z)];

    /// Turns `vector` about the third axis, so that what pointed along this one points along `other`.
    pub fn turn_to<T: Copy + Neg<Output = T>>(self, other: Self, vector: [T; 3]) -> [T; 3] {
        let mut turned = vector;
        turned[self as usize] = -vector[other as usize];
        turned[other as usize] = vector[self as usize];
        turned
    }
}

impl fmt::Display for Axis {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(Self::NAMES[*self as usize].0)
    }
}
