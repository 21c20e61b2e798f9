//! Where the walls, the furniture and the scanner stand.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use rand::RngExt;
use rand_pcg::Pcg64Mcg as Random;

use super::solid::{Object, Solid};
use super::{Class, Point, Room, furniture};

/// Places tried for a piece before it is left out.
const TRIES: usize = 20;
const AXES: [Point; 2] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

/// A room being furnished, around its own middle.
struct FloorPlan {
    half: [f32; 2],
    scanner: [f32; 2],
    objects: Vec<Object>,
}

pub fn furnish(seed: u64, random: &mut Random) -> Room {
    let [width, depth, height]: Point =
        [random.random_range(4.2..7.0), random.random_range(3.8..6.0), random.random_range(2.4..3.0)];
    let half = [width / 2.0, depth / 2.0];
    let scanner = half.map(|half| half * random.random_range(-0.3..0.3));
    let mut plan = FloorPlan { half, scanner, objects: Vec::new() };

    if random.random_bool(0.4) {
        // A block in a corner makes the room L-shaped.
        let size = half.map(|half| half * random.random_range(0.2..0.55));
        let corner =
            [0, 1].map(|axis| (half[axis] - size[axis] / 2.0) * if random.random_bool(0.5) { 1.0 } else { -1.0 });
        plan.objects.push(Object::new(Class::Wall, vec![Solid::block([0.0; 2], size, [0.0, height])]).moved(corner));
    }
    if random.random_bool(0.6) {
        plan.put_by_wall(&furniture::bed(random), random);
    }
    if random.random_bool(0.8) {
        let sofa = furniture::sofa(random);
        if random.random_bool(0.7) {
            plan.put_by_wall(&sofa, random)
        } else {
            plan.put_anywhere(&sofa, random)
        };
    }
    for _ in 0..random.random_range(1..=2) {
        if let Some(table) = plan.put_anywhere(&furniture::table(random), random) {
            let chair = furniture::chair(random);
            for _ in 0..random.random_range(1..=3) {
                plan.put_at_table(&chair, &table, random);
            }
        }
    }
    for _ in 0..random.random_range(1..=3) {
        plan.put_by_wall(&furniture::cabinet(random), random);
    }
    for _ in 0..random.random_range(0..=2) {
        plan.put_anywhere(&furniture::chair(random), random);
    }
    for _ in 0..random.random_range(1..=3) {
        plan.put_anywhere(&furniture::lamp(random, height), random);
    }

    let heading = random.random_range(0.0..TAU);
    let seen_from_scanner = |object: Object| object.moved(scanner.map(|place| -place)).turned(heading);
    Room {
        seed,
        shell: seen_from_scanner(Object::new(Class::Wall, vec![Solid::block([0.0; 2], [width, depth], [0.0, height])])),
        objects: plan.objects.into_iter().map(seen_from_scanner).collect(),
        eye: [0.0, 0.0, random.random_range(1.35..1.75)],
    }
}

impl FloorPlan {
    fn put_anywhere(&mut self, piece: &Object, random: &mut Random) -> Option<Object> {
        let half = self.half;
        self.put(|| {
            let square = f32::from(random.random_range(0..4u8)) * FRAC_PI_2;
            let yaw = if random.random_bool(0.5) { square } else { random.random_range(0.0..TAU) };
            piece.clone().turned(yaw).moved(half.map(|half| random.random_range(-half..half)))
        })
    }

    fn put_by_wall(&mut self, piece: &Object, random: &mut Random) -> Option<Object> {
        let half = self.half;
        self.put(|| {
            let wall = random.random_range(0..4u8);
            let [along, across] = if wall % 2 == 0 { half } else { [half[1], half[0]] };
            let gap = piece.size[1] / 2.0 + random.random_range(0.02..0.15);
            piece.clone().moved([random.random_range(-along..along), across - gap]).turned(f32::from(wall) * FRAC_PI_2)
        })
    }

    fn put_at_table(&mut self, chair: &Object, table: &Object, random: &mut Random) -> Option<Object> {
        self.put(|| {
            let along = table.size[0] * random.random_range(-0.4..0.4);
            let across = (table.size[1] + chair.size[1]) / 2.0 + random.random_range(0.05..0.35);
            let side = if random.random_bool(0.5) { 0.0 } else { PI };
            let chair = chair.clone().turned(random.random_range(-0.4..0.4)).moved([along, across]);
            chair.turned(side + table.yaw()).moved([table.centre[0], table.centre[1]])
        })
    }

    /// Keeps the first of the proposed poses that is free.
    fn put(&mut self, propose: impl FnMut() -> Object) -> Option<Object> {
        let piece = std::iter::repeat_with(propose).take(TRIES).find(|piece| self.has_room_for(piece))?;
        self.objects.push(piece.clone());
        Some(piece)
    }

    fn has_room_for(&self, piece: &Object) -> bool {
        const AROUND_SCANNER: f32 = 0.45;
        (0..2).all(|axis| piece.centre[axis].abs() + piece.reach(AXES[axis]) <= self.half[axis])
            && !piece.contains([self.scanner[0], self.scanner[1], piece.centre[2]], AROUND_SCANNER)
            && self.objects.iter().all(|other| are_apart(piece, other))
    }
}

/// Two upright boxes are apart if a face of one of them separates them.
fn are_apart(a: &Object, b: &Object) -> bool {
    let faces = [a.yaw(), b.yaw()].map(libm::sincosf).map(|(sin, cos)| [[cos, sin, 0.0], [-sin, cos, 0.0]]);
    faces
        .as_flattened()
        .iter()
        .chain(&[[0.0, 0.0, 1.0]])
        .any(|&normal| b.offset_from(a.centre, normal).abs() > a.reach(normal) + b.reach(normal))
}
