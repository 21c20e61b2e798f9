//! Two LiDARs, after the collection models of the AFPS paper. They cast rays, and store returns as they come.

use std::f32::consts::TAU;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::solid::{Object, Ray};
use super::{Class, Point, Room};
use crate::cloud::Cloud;

/// The standard deviation of a range, in metres.
const RANGE_NOISE: f32 = 0.01;
/// The lowest and highest beam of the spinning scanner, in degrees.
const FIELD_OF_VIEW: [f32; 2] = [-55.0, 40.0];

/// How points are collected, which decides their stored order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scanner {
    /// A 3D LiDAR: a vertical fan of beams turns about z. Points are sorted by azimuth.
    Spinning,
    /// A 2D LiDAR sweeps a level circle, and a motor lifts it from floor to ceiling. Points are sorted by z.
    Stepping,
}

impl Scanner {
    pub(crate) const NAMES: [(&str, Self); 2] = [("spinning", Self::Spinning), ("stepping", Self::Stepping)];

    /// Its name in a spec.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}

/// A scanner and its resolution. Every ray returns, so a scan has `rows * columns` points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scan {
    /// The kind of scanner.
    pub scanner: Scanner,
    /// Beams of the spinning scanner, or heights of the stepping one.
    pub rows: usize,
    /// Rays in a full turn.
    pub columns: usize,
}

impl Scan {
    /// 45,593 points. Both counts are prime, so that thinning to a round number does not keep just a few beams.
    pub const fn new(scanner: Scanner) -> Self {
        Self { scanner, rows: 127, columns: 359 }
    }

    /// The usual scan, made finer in both directions until it has `points`.
    pub fn with_at_least(scanner: Scanner, points: usize) -> Self {
        let usual = Self::new(scanner);
        let rows = next_prime((points * usual.rows / usual.columns).isqrt().max(usual.rows));
        Self { scanner, rows, columns: next_prime(points.div_ceil(rows).max(usual.columns)) }
    }
}

fn next_prime(least: usize) -> usize {
    let is_prime = |&number: &usize| (2..=number.isqrt()).all(|factor| number % factor != 0);
    (least..).find(is_prime).expect("there is no last prime")
}

impl Room {
    /// What `scan` sees of the room, with a [`Class`] per point.
    pub fn scan(&self, scan: Scan) -> Cloud {
        self.scan_sparsely(scan, usize::MAX)
    }

    /// Casts each ray with the same chance, so that about `rays` are cast, or all if there are fewer.
    pub(crate) fn scan_sparsely(&self, scan: Scan, rays: usize) -> Cloud {
        let (random, chance) = (Pcg64Mcg::seed_from_u64(!self.seed), rays as f64 / (scan.rows * scan.columns) as f64);
        let spread = |count: usize| (0..count).map(move |step| (step as f32 + 0.5) / count as f32);
        let azimuths: Vec<(f32, f32)> = spread(scan.columns).map(|turn| libm::sincosf(turn * TAU)).collect();
        let mut returns = Returns { room: self, random, chance, points: vec![], labels: vec![] };
        match scan.scanner {
            Scanner::Spinning => {
                let [lowest, highest] = FIELD_OF_VIEW.map(f32::to_radians);
                let beams: Vec<_> =
                    spread(scan.rows).map(|up| libm::sincosf(lowest + up * (highest - lowest))).collect();
                for (sin, cos) in azimuths {
                    let fan = beams.iter().map(|&(up, out)| [out * cos, out * sin, up]);
                    returns.sweep(self.eye, [-sin, cos, 0.0], fan);
                }
            }
            Scanner::Stepping => {
                for up in spread(scan.rows) {
                    let circle = azimuths.iter().map(|&(sin, cos)| [cos, sin, 0.0]);
                    returns.sweep([0.0, 0.0, up * self.shell.size[2]], [0.0, 0.0, 1.0], circle);
                }
            }
        }
        let cloud = Cloud::new(&returns.points).expect("a closed room returns every ray");
        cloud.with_labels(&returns.labels).with_format("generated")
    }

    /// The range and class of the first surface along `ray`.
    fn cast(&self, ray: &Ray, objects: &[&Object]) -> (f32, Class) {
        let range = self.shell.span(ray).leave;
        let class = match ray.from[2] + range * ray.direction[2] {
            z if z < 1e-4 => Class::Floor,
            z if z > self.shell.size[2] - 1e-4 => Class::Ceiling,
            _ => Class::Wall,
        };
        let hits = objects.iter().filter_map(|object| Some((object.hit(ray)?, object.class)));
        hits.fold((range, class), |nearest, hit| if hit.0 < nearest.0 { hit } else { nearest })
    }
}

struct Returns<'a> {
    room: &'a Room,
    random: Pcg64Mcg,
    /// The probability that a ray is cast.
    chance: f64,
    points: Vec<Point>,
    labels: Vec<u32>,
}

impl Returns<'_> {
    /// Casts rays that lie in one plane, at the objects that the plane cuts.
    fn sweep(&mut self, from: Point, normal: Point, directions: impl Iterator<Item = Point>) {
        let is_cut = |object: &&Object| object.offset_from(from, normal).abs() <= object.reach(normal);
        let objects: Vec<&Object> = self.room.objects.iter().filter(is_cut).collect();
        for direction in directions {
            if self.chance < 1.0 && !self.random.random_bool(self.chance) {
                continue;
            }
            let (range, class) = self.room.cast(&Ray { from, direction }, &objects);
            // Three uniform draws make a bell curve with unit variance and no far outliers.
            let noise: f32 = (0..3).map(|_| self.random.random_range(-1.0..1.0)).sum();
            let range = range + RANGE_NOISE * noise;
            self.points.push([0, 1, 2].map(|axis| from[axis] + range * direction[axis]));
            self.labels.push(class as u32);
        }
    }
}
