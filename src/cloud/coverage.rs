//! How near each point is to the picked ones.

use rayon::prelude::*;

use super::{KeyTree, Point, gather, squared_distance};

/// The largest distance from a point to its nearest pick. FPS keeps it within twice the least possible.
pub fn coverage_radius(points: &[Point], picks: &[u32]) -> f32 {
    let keys = gather(points, picks);
    let tree = KeyTree::new(&keys);

    // A point with any key within the radius so far cannot widen it. That is often the key of the point before.
    let widen = |(radius, mut key): (f32, usize), &point: &Point| {
        let mut nearest = squared_distance(point, keys[key]);
        if nearest > radius {
            tree.search(point, nearest, |nearer, distance| {
                (key, nearest) = (nearer, distance);
                if nearest > radius { nearest } else { 0.0 }
            });
        }
        (radius.max(nearest), key)
    };
    points.par_chunks(1 << 13).map(|run| run.iter().fold((0.0, 0), widen).0).reduce(|| 0.0, f32::max).sqrt()
}
