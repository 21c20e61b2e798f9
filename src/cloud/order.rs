//! The orders in which a sensor might deliver its points. Reordering is never timed.

use std::{fmt, str::FromStr};

use rand::{SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64Mcg;

use super::{Axis, Cloud, MOST_POINTS, Point};
use crate::error::unknown;
use crate::{Error, Result, Spec};

/// `stored`, `shuffled`, `sorted:axis=z`, `binned:axis=x,bin=128` or `morton`.
#[derive(Clone, Debug, PartialEq)]
pub struct Order {
    kind: OrderKind,
    spec: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum OrderKind {
    Stored,
    Shuffled,
    /// Sorted along an axis, then shuffled within each run of `bin` points.
    Binned {
        axis: Axis,
        bin: usize,
    },
    Morton,
}

/// Shuffles are part of the data, so they do not follow `--seed`.
const SHUFFLE_SEED: u64 = 0x0d_de25;

impl Order {
    pub(super) fn is_stored(&self) -> bool {
        self.kind == OrderKind::Stored
    }

    /// Where each point of the reordered cloud is in `cloud`. Points that tie keep their order.
    pub(crate) fn positions(&self, cloud: &Cloud) -> Vec<u32> {
        let points = cloud.points();
        let mut positions: Vec<u32> = (0..points.len() as u32).collect();
        match self.kind {
            OrderKind::Stored => {}
            OrderKind::Shuffled => return shuffled_positions(points.len(), SHUFFLE_SEED),
            OrderKind::Binned { axis, bin } => {
                // Adding zero turns -0 into 0, so that the two tie.
                let along = |position: u32| points[position as usize][axis as usize] + 0.0;
                positions.sort_by(|&a, &b| along(a).total_cmp(&along(b)));
                let mut random = Pcg64Mcg::seed_from_u64(SHUFFLE_SEED);
                positions.chunks_mut(bin).for_each(|bin| bin.shuffle(&mut random));
            }
            OrderKind::Morton => {
                let bounds = cloud.bounds();
                positions.sort_by_cached_key(|&position| morton_code(points[position as usize], bounds));
            }
        }
        positions
    }
}

/// The numbers below `len`, in an order that is the same on every host.
pub fn shuffled_positions(len: usize, seed: u64) -> Vec<u32> {
    let mut positions: Vec<u32> = (0..len as u32).collect();
    positions.shuffle(&mut Pcg64Mcg::seed_from_u64(seed));
    positions
}

/// Interleaves the bits of the point's cell in a grid of cubes over `bounds`.
fn morton_code(point: Point, [low, high]: [Point; 2]) -> u64 {
    const BITS: usize = 21;
    let side = (0..3).map(|axis| high[axis] - low[axis]).fold(f32::MIN_POSITIVE, f32::max);
    let cell = [0, 1, 2].map(|axis| ((point[axis] - low[axis]) / side * ((1 << BITS) - 1) as f32) as u64);
    (0..3 * BITS).map(|bit| (cell[bit % 3] >> (bit / 3) & 1) << bit).sum()
}

impl Default for Order {
    fn default() -> Self {
        Self { kind: OrderKind::Stored, spec: "stored".into() }
    }
}

impl FromStr for Order {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (kind, spec) = Spec::read(text, |spec| match spec.name() {
            "stored" => Ok(OrderKind::Stored),
            "shuffled" => Ok(OrderKind::Shuffled),
            "sorted" => Ok(OrderKind::Binned { axis: spec.choice("axis", "z", &Axis::NAMES)?, bin: 1 }),
            "binned" => Ok(OrderKind::Binned {
                axis: spec.choice("axis", "x", &Axis::NAMES)?,
                bin: spec.number("bin", 128, 1..=MOST_POINTS)?,
            }),
            "morton" => Ok(OrderKind::Morton),
            name => Err(unknown("order", name, ["stored", "shuffled", "sorted", "binned", "morton"])),
        })?;
        Ok(Self { kind, spec })
    }
}

impl fmt::Display for Order {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.spec)
    }
}
