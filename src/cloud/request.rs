//! What a data set wants from a file, beyond its coordinates.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Cloud, formats};
use crate::Result;
use crate::memory::Purpose;

/// Three more numbers for each point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Extra {
    /// Red, green and blue, from 0 to 1.
    #[serde(alias = "color")]
    Colour,
    /// The direction in which the surface faces.
    Normals,
}

/// How to read a file. The default takes the stored points, and the labels of a PCD or PLY file that has them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request {
    /// For a raw `.bin` file, in place of what its name implies.
    pub floats_per_point: Option<usize>,
    /// Refuses a file without labels, and looks for them in every format.
    pub needs_labels: bool,
    /// Refuses a file without these.
    pub extra: Option<Extra>,
    /// Draws this many points from a mesh's surface, evenly by area, in place of its vertices.
    pub surface_points: Option<usize>,
    /// Drops a row of text that holds a control character, where it would otherwise refuse the file.
    pub drops_garbled_rows: bool,
}

impl Request {
    /// Reads the file in the format that its name ends in.
    pub fn read(&self, path: &Path) -> Result<Cloud> {
        let _purpose = Purpose::new(format!("read {}", path.display()));
        formats::read(path, self)?.into_cloud(self).map_err(|error| error.at(path.display()))
    }

    /// Whether the name ends in a format that can be read.
    pub fn can_read(path: &Path) -> bool {
        formats::is_known(path)
    }
}
