//! The samplers and groupers of `docs/kernels.md`, written as plainly as can be.

use tilesim::cloud::Point;
use tilesim::kernels::draw;

pub fn distance(a: Point, b: Point) -> f32 {
    (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) + (a[2] - b[2]) * (a[2] - b[2])
}

/// FPS in `sectors` sectors, or NPDU if there is a `window`.
#[derive(Clone, Copy)]
pub struct Search {
    pub sectors: usize,
    pub window: Option<usize>,
    pub primes: bool,
}

impl Search {
    pub const FPS: Self = Self { sectors: 1, window: None, primes: false };

    /// The picks, and how many points were never looked at.
    pub fn run(self, points: &[Point], samples: usize, seed: Option<u64>) -> (Vec<u32>, usize) {
        let (mut picks, mut untouched, mut start) = (Vec::new(), 0, 0);
        for sector in 0..self.sectors {
            let part = |total: usize| total / self.sectors + usize::from(sector < total % self.sectors);
            let own = &points[start..start + part(points.len())];
            let mut nearest = vec![f32::INFINITY; own.len()];
            let mut pick = seed.map_or(0, |seed| draw(seed, sector, 0, own.len()));
            for n in 0..part(samples) {
                picks.push((start + pick) as u32);
                nearest[pick] = -1.0;
                if n + 1 == part(samples) {
                    break;
                }
                for i in 0..own.len() {
                    let in_window = self.window.is_none_or(|k| i + k.div_ceil(2) >= pick && i <= pick + k / 2);
                    if in_window || self.primes && n == 0 {
                        nearest[i] = nearest[i].min(distance(own[i], own[pick]));
                    }
                }
                pick = (0..own.len()).fold(0, |best, i| if nearest[i] > nearest[best] { i } else { best });
            }
            untouched += nearest.iter().filter(|distance| distance.is_infinite()).count();
            start += own.len();
        }
        (picks, untouched)
    }
}

fn patch(members: Vec<usize>, key: u32, size: usize) -> Vec<u32> {
    let members = if members.is_empty() { vec![key] } else { members.iter().map(|&i| i as u32).collect() };
    members.into_iter().cycle().take(size).collect()
}

pub fn ball(points: &[Point], picks: &[u32], radius: f32, size: usize) -> Vec<u32> {
    let within = |key: u32| {
        (0..points.len()).filter(|&i| distance(points[i], points[key as usize]) <= radius * radius).collect()
    };
    picks.iter().flat_map(|&key| patch(within(key), key, size)).collect()
}

pub fn knn(points: &[Point], picks: &[u32], size: usize) -> Vec<u32> {
    let by_distance = |key: u32| {
        let mut all: Vec<usize> = (0..points.len()).collect();
        all.sort_by(|&a, &b| {
            distance(points[a], points[key as usize]).total_cmp(&distance(points[b], points[key as usize]))
        });
        all
    };
    picks.iter().flat_map(|&key| patch(by_distance(key), key, size)).collect()
}

/// With no iterations this is FPC.
pub fn kmeans(points: &[Point], picks: &[u32], iterations: usize, size: usize) -> Vec<u32> {
    let clusters = |keys: &[Point]| {
        let mut clusters = vec![Vec::new(); keys.len()];
        for (i, &point) in points.iter().enumerate() {
            clusters[(0..keys.len())
                .min_by(|&a, &b| distance(keys[a], point).total_cmp(&distance(keys[b], point)))
                .unwrap()]
            .push(i);
        }
        clusters
    };
    let mut keys: Vec<Point> = picks.iter().map(|&pick| points[pick as usize]).collect();
    for _ in 0..iterations {
        for (key, members) in clusters(&keys).iter().enumerate().filter(|(_, members)| !members.is_empty()) {
            keys[key] =
                [0, 1, 2].map(|axis| members.iter().map(|&i| points[i][axis]).sum::<f32>() / members.len() as f32);
        }
    }
    clusters(&keys).into_iter().zip(picks).flat_map(|(members, &key)| patch(members, key, size)).collect()
}

/// Each point's voxel.
pub fn voxels(points: &[Point], grid: u32) -> Vec<[u32; 3]> {
    let end = |axis: usize, pick: fn(f32, f32) -> f32| points.iter().map(|point| point[axis]).reduce(pick).unwrap();
    let spans = [0, 1, 2].map(|axis| (end(axis, f32::min), grid as f32 / (end(axis, f32::max) - end(axis, f32::min))));
    points
        .iter()
        .map(|point| [0, 1, 2].map(|axis| (((point[axis] - spans[axis].0) * spans[axis].1) as u32).min(grid - 1)))
        .collect()
}
