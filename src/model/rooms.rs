//! The embedded task: generated rooms, split by seed so that no room is in two splits.

use crate::Result;
use crate::cloud::Cloud;
use crate::cloud::room::{Class, Room, Scan, Scanner};
use crate::error::require;

/// How many labels there are.
pub const CLASSES: usize = Class::NAMES.len();
/// Points in a room's scan, before thinning.
pub const POINTS: usize = Scan::new(Scanner::Spinning).rows * Scan::new(Scanner::Spinning).columns;
/// The most rooms that may be scored at once.
pub const MOST_ROOMS: usize = 4096;

/// What rooms are used for. The value is the split's first seed.
#[derive(Clone, Copy, Debug)]
#[repr(u64)]
pub enum Split {
    /// Scores that get reported. Small seeds are here, so a room that a user names is one the model has not seen.
    Test = 0,
    /// Chooses among checkpoints.
    Validation = 1 << 40,
    /// Every step trains on new rooms.
    Training = 1 << 41,
}

impl Split {
    /// Room `number` of the split, thinned to `points`.
    pub fn room(self, number: usize, scanner: Scanner, points: usize) -> Result<Cloud> {
        require!(
            (1..=POINTS).contains(&points),
            "the task's rooms have {POINTS} points, so ask for 1 to {POINTS}, not {points}"
        );
        Room::generate(self as u64 + number as u64).scan(Scan::new(scanner)).thinned(points)
    }
}
