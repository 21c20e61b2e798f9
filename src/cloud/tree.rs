//! A k-d tree. It splits along the widest axis and prunes by boxes, so lines and planes are as quick as volumes.

use std::num::NonZero;

use super::{Point, bounds, squared_distance};

const LEAF_SIZE: usize = 16;

/// Finds the picked points nearest to any place.
pub struct KeyTree {
    /// With their numbers. Each node has a run of them, whose halves belong to its children.
    keys: Vec<(Point, u32)>,
    /// The box around each node's keys. The root is node 1, and node n has the children 2n and 2n + 1.
    boxes: Vec<[Point; 2]>,
}

impl KeyTree {
    /// Indexes `keys`, of which there must be at least one.
    pub fn new(keys: &[Point]) -> Self {
        let mut keys: Vec<_> = keys.iter().copied().zip(0..).collect();
        let mut boxes = vec![[[0.0; 3]; 2]; 2 * keys.len().div_ceil(LEAF_SIZE).next_power_of_two()];
        split(1, &mut keys, &mut boxes);
        Self { keys, boxes }
    }

    /// The numbers of the `count` nearest keys with their distances, nearest first.
    pub fn nearest(&self, point: &Point, count: NonZero<usize>) -> impl Iterator<Item = (usize, f32)> + use<> {
        let mut found: Vec<(usize, f32)> = Vec::with_capacity(count.get() + 1);
        self.search(*point, f32::INFINITY, |key, distance| {
            found.insert(found.partition_point(|&(_, other)| other <= distance), (key, distance));
            found.truncate(count.get());
            found.get(count.get() - 1).map_or(f32::INFINITY, |&(_, farthest)| farthest)
        });
        found.into_iter().map(|(key, distance)| (key, distance.sqrt()))
    }

    /// Shows `visit` keys that are nearer than `limit`, by number and distance, and it returns the next limit.
    /// All distances are squared.
    pub(super) fn search(&self, point: Point, mut limit: f32, mut visit: impl FnMut(usize, f32) -> f32) {
        self.descend(1, &self.keys, point, &mut limit, &mut visit);
    }

    fn descend(
        &self,
        node: usize,
        keys: &[(Point, u32)],
        point: Point,
        limit: &mut f32,
        visit: &mut impl FnMut(usize, f32) -> f32,
    ) {
        if keys.len() <= LEAF_SIZE {
            for &(key, number) in keys {
                let distance = squared_distance(point, key);
                if distance < *limit {
                    *limit = visit(number as usize, distance);
                }
            }
            return;
        }
        let child = |node: usize, keys| {
            let [low, high] = self.boxes[node];
            let inside = |axis: usize| point[axis].max(low[axis]).min(high[axis]);
            (squared_distance(point, [inside(0), inside(1), inside(2)]), node, keys)
        };
        let (lower, upper) = keys.split_at(keys.len() / 2);
        let (lower, upper) = (child(2 * node, lower), child(2 * node + 1, upper));
        for (distance, node, keys) in if lower.0 <= upper.0 { [lower, upper] } else { [upper, lower] } {
            if distance < *limit {
                self.descend(node, keys, point, limit, visit);
            }
        }
    }
}

fn split(node: usize, keys: &mut [(Point, u32)], boxes: &mut [[Point; 2]]) {
    let [low, high] = bounds(keys.iter().map(|&(key, _)| key));
    boxes[node] = [low, high];
    if keys.len() > LEAF_SIZE {
        let widest = (0..3).max_by(|&a, &b| (high[a] - low[a]).total_cmp(&(high[b] - low[b]))).unwrap_or(0);
        let middle = keys.len() / 2;
        keys.select_nth_unstable_by(middle, |a, b| a.0[widest].total_cmp(&b.0[widest]));
        let (lower, upper) = keys.split_at_mut(middle);
        split(2 * node, lower, boxes);
        split(2 * node + 1, upper, boxes);
    }
}
