//! The embedded task: generated rooms, split by seed so that no room is in two splits.

use super::{Classes, Dataset, DatasetEntry, Example, Split, Task};
use crate::Result;
use crate::cloud::Axis;
use crate::cloud::room::{Class, Scan, Scanner};
use crate::model::InputShape;

impl Dataset {
    /// The most rooms that may be held at once.
    pub const MOST_ROOMS: usize = 512;

    /// The first `count` rooms of `split`.
    pub fn rooms(split: Split, count: usize, scanner: Scanner) -> Self {
        let name = format!("generated rooms from the {} scanner", scanner.name());
        let entries =
            (0..count).map(|number| (split, DatasetEntry::room(split, number, scanner, usize::MAX))).collect();
        Self { up: Some(Axis::Z), ..Self::new(name, Classes::new(Task::Scenes, Class::NAMES), entries) }
    }

    /// Cloud `number` of a set of generated rooms, scanned finely enough to have `points`.
    pub(crate) fn rescan(&self, number: usize, points: usize, input: &InputShape) -> Result<Example> {
        let mut room = self.entries[number].1.clone();
        if let DatasetEntry::Room { scan, .. } = &mut room {
            *scan = Scan::with_at_least(scan.scanner, points);
        }
        Ok(self.fitted(room.load(input)?, input))
    }
}

impl DatasetEntry {
    /// Room `number` of `split`, scanned with about `rays` at most.
    pub fn room(split: Split, number: usize, scanner: Scanner, rays: usize) -> Self {
        let first: u64 = match split {
            // The test split has the small seeds, so a room that a user names is one that no model has seen.
            Split::Test => 0,
            Split::Validation => 1 << 40,
            Split::Training => 1 << 41,
        };
        Self::Room { seed: first + number as u64, scan: Scan::new(scanner), rays }
    }
}
