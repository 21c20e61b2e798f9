//! How near each point is to the picked ones.

use std::num::NonZero;

use kiddo::{ImmutableKdTree, SquaredEuclidean};
use rayon::prelude::*;

use super::Point;

/// Finds the picked points nearest to any place.
pub struct KeyTree(ImmutableKdTree<f32, 3>);

impl KeyTree {
    /// Indexes `keys`, of which there must be at least one.
    pub fn new(keys: &[Point]) -> Self {
        Self(ImmutableKdTree::new_from_slice(keys).expect("an immutable tree takes any finite points"))
    }

    /// The distance from `point` to its nearest key.
    pub fn distance(&self, point: &Point) -> f32 {
        self.0.query(point).nearest_one::<SquaredEuclidean<f32>>().execute().distance.sqrt()
    }

    /// The numbers of the `count` nearest keys with their distances, nearest first.
    pub fn nearest(&self, point: &Point, count: NonZero<usize>) -> impl Iterator<Item = (usize, f32)> + use<> {
        let found = self.0.query(point).nearest_n::<SquaredEuclidean<f32>>(count).execute();
        found.into_iter().map(|key| (key.item as usize, key.distance.sqrt()))
    }
}

/// The largest distance from a point to its nearest pick. FPS keeps it within twice the least possible.
pub fn coverage_radius(points: &[Point], picks: &[u32]) -> f32 {
    let mut keys: Vec<Point> = picks.iter().map(|&pick| points[pick as usize]).collect();
    // Coincident keys would pile up in one leaf of the tree, and make every query near them slow.
    keys.sort_unstable_by_key(|key| key.map(f32::to_bits));
    keys.dedup();
    let tree = KeyTree::new(&keys);
    points.par_iter().with_min_len(4096).map(|point| tree.distance(point)).reduce(|| 0.0, f32::max)
}
