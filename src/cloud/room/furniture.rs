//! Furniture of random shape and size, in metres. Each piece has its back towards +y.

use rand::RngExt;
use rand_pcg::Pcg64Mcg as Random;

use super::Class;
use super::solid::{Object, Solid};

const MIDDLE: [f32; 2] = [0.0, 0.0];

/// Round on a pedestal, square on legs, or a desk on two panels.
pub fn table(random: &mut Random) -> Object {
    let top = random.random_range(0.68..0.8);
    let under = top - random.random_range(0.03..0.08);
    let size = [random.random_range(0.9..1.8), random.random_range(0.7..1.1)];
    let parts = match random.random_range(0..4) {
        0 => vec![
            Solid::cylinder(MIDDLE, [size[0], size[1] + 0.2], [under, top]),
            Solid::cylinder(MIDDLE, [0.14; 2], [0.0, under]),
            Solid::cylinder(MIDDLE, [0.5; 2], [0.0, 0.04]),
        ],
        1 => [sides(size, 0.04, [0.0, under]), vec![Solid::block(MIDDLE, size, [under, top])]].concat(),
        _ => [legs(size, 0.06, under), vec![Solid::block(MIDDLE, size, [under, top])]].concat(),
    };
    Object::new(Class::Table, parts)
}

/// On four legs or a swivel, with or without arms.
pub fn chair(random: &mut Random) -> Object {
    let size = [random.random_range(0.44..0.6), random.random_range(0.44..0.58)];
    let seat = random.random_range(0.42..0.5);
    let mut parts = if random.random_bool(0.6) {
        legs(size, 0.04, seat)
    } else {
        vec![Solid::cylinder(MIDDLE, [0.07; 2], [0.0, seat]), Solid::cylinder(MIDDLE, size, [0.03, 0.08])]
    };
    parts.push(Solid::block(MIDDLE, size, [seat - 0.06, seat]));
    parts.push(back(size, 0.05, [seat + random.random_range(0.0..0.12), random.random_range(0.88..1.15)]));
    if random.random_bool(0.3) {
        parts.extend(sides(size, 0.05, [seat + 0.16, seat + 0.2]));
    }
    Object::new(Class::Chair, parts)
}

/// For two or three, most with arms.
pub fn sofa(random: &mut Random) -> Object {
    let size = [random.random_range(1.4..2.4), random.random_range(0.8..1.0)];
    let (under, seat) = (random.random_range(0.02..0.12), random.random_range(0.36..0.46));
    let mut parts = vec![
        Solid::block(MIDDLE, size, [under, seat]),
        back(size, random.random_range(0.18..0.3), [seat, random.random_range(0.78..1.0)]),
    ];
    if random.random_bool(0.8) {
        parts.extend(sides(size, random.random_range(0.12..0.25), [seat, seat + random.random_range(0.12..0.25)]));
    }
    Object::new(Class::Sofa, parts)
}

/// Single or double, with pillows, and most with a headboard.
pub fn bed(random: &mut Random) -> Object {
    let size = [random.random_range(0.95..1.8), random.random_range(1.9..2.15)];
    let (under, top) = (random.random_range(0.02..0.22), random.random_range(0.46..0.62));
    let mut parts = [legs(size, 0.08, under), vec![Solid::block(MIDDLE, size, [under, top])]].concat();
    let pillows: &[f32] = if size[0] > 1.35 { &[-0.25, 0.25] } else { &[0.0] };
    parts.extend(
        pillows.iter().map(|x| Solid::cylinder([x * size[0], size[1] / 2.0 - 0.3], [0.62, 0.42], [top, top + 0.12])),
    );
    if random.random_bool(0.7) {
        parts.push(back(size, 0.06, [0.0, random.random_range(0.85..1.2)]));
    }
    Object::new(Class::Bed, parts)
}

/// A wardrobe, a sideboard or an open bookcase.
pub fn cabinet(random: &mut Random) -> Object {
    let size = [random.random_range(0.7..1.6), random.random_range(0.35..0.62)];
    let parts = match random.random_range(0..3) {
        0 => vec![Solid::block(MIDDLE, size, [0.0, random.random_range(1.6..2.1)])],
        1 => [legs(size, 0.05, 0.1), vec![Solid::block(MIDDLE, size, [0.1, random.random_range(0.9..1.25)])]].concat(),
        _ => {
            let (height, gaps) = (random.random_range(1.3..2.1), random.random_range(3..=5u8));
            let shelves = (0..=gaps).map(|shelf| f32::from(shelf) / f32::from(gaps) * (height - 0.03));
            let frame = [sides(size, 0.03, [0.0, height]), vec![back(size, 0.02, [0.0, height])]].concat();
            shelves.map(|bottom| Solid::block(MIDDLE, size, [bottom, bottom + 0.03])).chain(frame).collect()
        }
    };
    Object::new(Class::Cabinet, parts)
}

/// Standing on the floor, or hanging from a ceiling at the height `ceiling`.
pub fn lamp(random: &mut Random, ceiling: f32) -> Object {
    let (width, height) = (random.random_range(0.36..0.6), random.random_range(0.22..0.4));
    let shade = if random.random_bool(0.7) { Solid::cylinder } else { Solid::block };
    let parts = if random.random_bool(0.5) {
        let under = random.random_range(1.25..1.55);
        vec![
            Solid::cylinder(MIDDLE, [0.3; 2], [0.0, 0.03]),
            Solid::cylinder(MIDDLE, [0.04; 2], [0.0, under]),
            shade(MIDDLE, [width; 2], [under, under + height]),
        ]
    } else {
        let top = ceiling - random.random_range(0.2..0.5);
        vec![Solid::cylinder(MIDDLE, [0.02; 2], [top, ceiling]), shade(MIDDLE, [width; 2], [top - height, top])]
    };
    Object::new(Class::Lamp, parts)
}

fn legs([width, depth]: [f32; 2], thickness: f32, height: f32) -> Vec<Solid> {
    let (x, y) = ((width - thickness) / 2.0, (depth - thickness) / 2.0);
    [[-x, -y], [-x, y], [x, -y], [x, y]].map(|corner| Solid::block(corner, [thickness; 2], [0.0, height])).into()
}

fn sides([width, depth]: [f32; 2], thickness: f32, heights: [f32; 2]) -> Vec<Solid> {
    [-0.5, 0.5].map(|side| Solid::block([side * (width - thickness), 0.0], [thickness, depth], heights)).into()
}

fn back([width, depth]: [f32; 2], thickness: f32, heights: [f32; 2]) -> Solid {
    Solid::block([0.0, (depth - thickness) / 2.0], [width, thickness], heights)
}
