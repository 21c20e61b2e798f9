//! Puts a cloud where a network expects it, whatever its file's origin and unit.

use serde::{Deserialize, Serialize};

use crate::cloud::{Cloud, Point, squared_distance};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Pose {
    #[default]
    Stored,
    /// With its mean at the origin.
    Centred,
    /// Centred in x and y, with its lowest point at z = 0.
    Grounded,
    /// Centred, and scaled to fill the unit sphere.
    Sphere,
    /// In the unit sphere, with its longest extent along x and its shortest along z.
    Principal,
}

/// A cloud as a network sees it.
#[derive(Clone, Debug)]
pub struct View {
    pub points: Vec<Point>,
    /// Colours or normals, or empty.
    pub extras: Vec<Point>,
    /// Empty for classification.
    pub labels: Vec<u32>,
    has_normals: bool,
}

/// Row by row.
pub type Matrix = [[f32; 3]; 3];

impl View {
    pub fn new(cloud: &Cloud, input: &super::InputShape) -> Self {
        let mut view = Self {
            points: cloud.points().into(),
            extras: cloud.extras().unwrap_or_default().into(),
            labels: cloud.labels().unwrap_or_default().into(),
            has_normals: input.extra == Some(crate::cloud::Extra::Normals),
        };
        let centre = [0, 1, 2].map(|axis| view.mean(|point| point[axis].into()) as f32);
        match input.pose {
            Pose::Stored => {}
            Pose::Grounded => view.shift([-centre[0], -centre[1], -cloud.bounds()[0][2]]),
            Pose::Centred | Pose::Sphere | Pose::Principal => view.shift(centre.map(|value| -value)),
        }
        if matches!(input.pose, Pose::Sphere | Pose::Principal) {
            let farthest = view.points.iter().map(|&point| squared_distance(point, [0.0; 3])).fold(1e-30, f32::max);
            view.transform(stretch([farthest.sqrt().recip(); 3]));
        }
        if input.pose == Pose::Principal {
            view.transform(view.principal_axes());
            // An axis has no sign of its own, so it points the way in which the cloud is skewed.
            let skews = [0, 1, 2].map(|axis| view.mean(|point| f64::from(point[axis]).powi(3)));
            view.transform(stretch(skews.map(|skew| skew.signum() as f32)));
        }
        view
    }

    pub fn shift(&mut self, by: Point) {
        self.points.iter_mut().for_each(|point| *point = [0, 1, 2].map(|axis| point[axis] + by[axis]));
    }

    /// Normals follow exactly under turns, mirrors and even scaling, and nearly under a slight uneven one.
    pub fn transform(&mut self, matrix: Matrix) {
        let apply = |point: Point| matrix.map(|row| dot(row, point));
        self.points.iter_mut().for_each(|point| *point = apply(*point));
        if self.has_normals {
            self.extras.iter_mut().for_each(|normal| *normal = unit(apply(*normal)));
        }
    }

    fn mean(&self, value: impl Fn(&Point) -> f64) -> f64 {
        self.points.iter().map(value).sum::<f64>() / self.points.len() as f64
    }

    /// The eigenvectors of a centred cloud's covariance, largest first, by Jacobi's rotations.
    fn principal_axes(&self) -> Matrix {
        let covariance = [0, 1, 2].map(|i| [0, 1, 2].map(|j| self.mean(|point| f64::from(point[i] * point[j])) as f32));
        let spread = |a: Point, b: Point| dot(a, covariance.map(|row| dot(row, b)));
        let mut axes = stretch([1.0; 3]);
        for (i, j) in [(0, 1), (0, 2), (1, 2)].repeat(8) {
            let (a, b) = (axes[i], axes[j]);
            // This angle makes the two uncorrelated, and gives the first the larger spread.
            let (sin, cos) = libm::sincosf(libm::atan2f(2.0 * spread(a, b), spread(a, a) - spread(b, b)) / 2.0);
            axes[i] = [0, 1, 2].map(|k| cos * a[k] + sin * b[k]);
            axes[j] = [0, 1, 2].map(|k| cos * b[k] - sin * a[k]);
        }
        axes
    }
}

/// Multiplies each axis by its factor.
pub fn stretch([x, y, z]: [f32; 3]) -> Matrix {
    [[x, 0.0, 0.0], [0.0, y, 0.0], [0.0, 0.0, z]]
}

pub fn unit(vector: Point) -> Point {
    let length = dot(vector, vector).sqrt().max(f32::MIN_POSITIVE);
    vector.map(|value| value / length)
}

fn dot(a: Point, b: Point) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
