//! What `--cloud` names: a file, or a generated room.

use std::{fmt, path::PathBuf};

use super::room::{Room, Scan, Scanner};
use super::{Cloud, Request, formats};
use crate::error::{mistake, require};
use crate::memory::Purpose;
use crate::{Result, Spec};

/// Where a cloud comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// A file, whose name gives its format.
    File {
        /// Where it is.
        path: PathBuf,
        /// For a raw `.bin` file, in place of what its name implies.
        floats_per_point: Option<usize>,
    },
    /// `room:seed=S,scanner=spinning|stepping`, and optionally `rows` and `columns`.
    Room {
        /// Which room.
        seed: u64,
        /// How it is scanned.
        scan: Scan,
    },
}

impl Source {
    /// A room's spec, or else a file's path.
    pub fn new(text: &str, floats_per_point: Option<usize>) -> Result<Self> {
        if !text.split(':').next().is_some_and(|name| name.eq_ignore_ascii_case("room")) {
            return Ok(Self::File { path: text.into(), floats_per_point });
        }
        require!(floats_per_point.is_none(), "--floats-per-point is for raw .bin files only");
        let read = Spec::read(text, |spec| {
            let seed = spec.number("seed", 0, 0..=u64::MAX)?;
            let usual = Scan::new(spec.choice("scanner", "spinning", &Scanner::NAMES)?);
            let rows = spec.number("rows", usual.rows, 1..=4096)?;
            let columns = spec.number("columns", usual.columns, 1..=8192)?;
            Ok(Self::Room { seed, scan: Scan { rows, columns, ..usual } })
        });
        Ok(read?.0)
    }

    /// The file that it reads, if any.
    pub fn file(&self) -> Option<&PathBuf> {
        if let Self::File { path, .. } = self { Some(path) } else { None }
    }

    /// Reads or generates the cloud.
    pub fn load(&self) -> Result<Cloud> {
        match self {
            Self::File { path, floats_per_point } => request(*floats_per_point).read(path),
            Self::Room { seed, scan } => Ok(Room::generate(*seed).scan(*scan)),
        }
    }

    /// The points at `indices` exactly as the source has them: neither shifted nor narrowed to `f32`.
    pub fn original_points(&self, indices: &[u32]) -> Result<Vec<[f64; 3]>> {
        let _purpose = Purpose::new(format!("read {self} again, for the points to write"));
        let rows = match self {
            Self::File { path, floats_per_point } => formats::read(path, &request(*floats_per_point))?.rows,
            Self::Room { .. } => self.load()?.points().iter().map(|point| point.map(f64::from)).collect(),
        };
        let row =
            |&index: &u32| rows.get(index as usize).copied().ok_or_else(|| mistake!("{self} has no point {index}"));
        indices.iter().map(row).collect()
    }
}

fn request(floats_per_point: Option<usize>) -> Request {
    Request { floats_per_point, ..Request::default() }
}

impl Default for Source {
    fn default() -> Self {
        Self::Room { seed: 0, scan: Scan::new(Scanner::Spinning) }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::File { path, .. } => path.display().fmt(f),
            Self::Room { seed, scan } => {
                write!(f, "room:seed={seed},scanner={}", scan.scanner.name())?;
                if *scan != Scan::new(scan.scanner) {
                    write!(f, ",rows={},columns={}", scan.rows, scan.columns)?;
                }
                Ok(())
            }
        }
    }
}
