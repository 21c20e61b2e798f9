//! Random changes to a training cloud that leave its labels true.

use rand::{Rng, RngExt};

use crate::cloud::Point;
use crate::model::pose::{Matrix, View, stretch, unit};
use crate::model::recipe::Augment;

pub fn augment(view: &mut View, &Augment { mirror, scale, spin, turn, shift }: &Augment, random: &mut impl Rng) {
    let mut up_to = |largest: f32| largest * random.random_range(-1.0..=1.0);
    view.transform(stretch(
        mirror.map(|mirrors| if mirrors { up_to(1.0).signum() } else { 1.0 } * (1.0 + up_to(scale))),
    ));
    view.transform(rotation([0.0, 0.0, 1.0], up_to(spin)));
    view.transform(rotation(unit([1.0; 3].map(&mut up_to)), up_to(turn)));
    view.shift([shift; 3].map(up_to));
}

/// Rodrigues' formula.
fn rotation(axis: Point, degrees: f32) -> Matrix {
    let (sin, cos) = libm::sincosf(degrees.to_radians());
    let [x, y, z] = axis.map(|value| value * sin);
    let across = [[cos, -z, y], [z, cos, -x], [-y, x, cos]];
    [0, 1, 2].map(|i| [0, 1, 2].map(|j| across[i][j] + (1.0 - cos) * axis[i] * axis[j]))
}
