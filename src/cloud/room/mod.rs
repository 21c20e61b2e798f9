//! Generated rooms, and the LiDARs that scan them.
//!
//! A seed gives the same cloud on every host: the random numbers are PCG's, and sines come from `libm`.

mod furniture;
mod layout;
mod scanner;
mod solid;

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

pub use scanner::{Scan, Scanner};
pub use solid::Object;

use super::Point;

/// What a point lies on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Class {
    Floor,
    Ceiling,
    Wall,
    Table,
    Chair,
    Sofa,
    Bed,
    Cabinet,
    Lamp,
}

impl Class {
    /// The names of the classes, by label.
    pub const NAMES: [&str; 9] = ["floor", "ceiling", "wall", "table", "chair", "sofa", "bed", "cabinet", "lamp"];
}

/// A furnished room, in metres. The scanner stands at x = y = 0 and the floor lies at z = 0.
#[derive(Clone, Debug)]
pub struct Room {
    seed: u64,
    /// The walls, floor and ceiling, as one box that is seen from inside.
    shell: Object,
    objects: Vec<Object>,
    /// Where a spinning scanner sits.
    eye: Point,
}

impl Room {
    /// The room of `seed`.
    pub fn generate(seed: u64) -> Self {
        layout::furnish(seed, &mut Pcg64Mcg::seed_from_u64(seed))
    }

    /// The furniture and the inner walls, each with its class and box.
    pub fn objects(&self) -> &[Object] {
        &self.objects
    }
}
