//! How near each point is to the picked ones.

use std::num::NonZero;

use kiddo::{ImmutableKdTree, SquaredEuclidean};
use rayon::prelude::*;

use super::{Point, squared_distance};

/// Finds the picked points nearest to any place.
pub struct KeyTree(ImmutableKdTree<f32, 3>);

impl KeyTree {
    /// Indexes `keys`, of which there must be at least one.
    pub fn new(keys: &[Point]) -> Self {
        Self(ImmutableKdTree::new_from_slice(keys).expect("an immutable tree takes any finite points"))
    }

    /// The number of the key nearest to `point`, and its squared distance.
    fn nearest_one(&self, point: &Point) -> (usize, f32) {
        let key = self.0.query(point).nearest_one::<SquaredEuclidean<f32>>().execute();
        (key.item as usize, key.distance)
    }

    /// The numbers of the `count` nearest keys with their distances, nearest first.
    pub fn nearest(&self, point: &Point, count: NonZero<usize>) -> impl Iterator<Item = (usize, f32)> + use<> {
        let found = self.0.query(point).nearest_n::<SquaredEuclidean<f32>>(count).execute();
        found.into_iter().map(|key| (key.item as usize, key.distance.sqrt()))
    }
}

/// The largest distance from a point to its nearest pick. FPS keeps it within twice the least possible.
pub fn coverage_radius(points: &[Point], picks: &[u32]) -> f32 {
    let mut is_picked = vec![false; points.len()];
    picks.iter().for_each(|&pick| is_picked[pick as usize] = true);
    if is_picked.iter().all(|&is_picked| is_picked) {
        return 0.0;
    }
    let mut keys: Vec<Point> = picks.iter().map(|&pick| points[pick as usize]).collect();
    // Coincident keys would pile up in one leaf of the tree, and make every query near them slow.
    keys.sort_unstable_by_key(|key| key.map(f32::to_bits));
    keys.dedup();
    let tree = KeyTree::new(&keys);

    // A point within the radius so far of the last key found cannot widen it, and needs no search.
    let widen = |(radius, last): (f32, usize), point: &Point| {
        if squared_distance(*point, keys[last]) <= radius {
            return (radius, last);
        }
        let (key, distance) = tree.nearest_one(point);
        (radius.max(distance), key)
    };
    points.par_chunks(1 << 13).map(|run| run.iter().fold((0.0, 0), widen).0).reduce(|| 0.0, f32::max).sqrt()
}
