//! Point-cloud files. `docs/formats.md` says what each reader takes.
//!
//! Readers keep the stored order and every stored point, finite or not, so that a row's number is its index.

mod binary;
mod cells;
mod header;
mod las;
mod lines;
mod npy;
mod off;
mod pcd;
mod ply;
mod raw;
mod text;
mod write;

use std::io::BufReader;
use std::{fs::File, path::Path};

pub use write::Writer;

use super::{Cloud, MOST_POINTS};
use crate::error::{choose, mistake, require};
use crate::{Error, Result};

/// What a file holds.
#[derive(Default)]
pub struct Contents {
    pub format: String,
    pub rows: Vec<[f64; 3]>,
    /// Empty, or one for each row.
    labels: Vec<u32>,
}

type Input = BufReader<File>;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Text,
    Raw,
    Pcd,
    Ply,
    Off,
    Las,
    Npy,
}

const ENDINGS: [(&str, Format); 13] = [
    (".xyz", Format::Text),
    (".txt", Format::Text),
    (".pts", Format::Text),
    (".csv", Format::Text),
    (".tsv", Format::Text),
    (".asc", Format::Text),
    (".bin", Format::Raw),
    (".pcd", Format::Pcd),
    (".ply", Format::Ply),
    (".off", Format::Off),
    (".las", Format::Las),
    (".laz", Format::Las),
    (".npy", Format::Npy),
];

/// Reads a file in the format that its name ends in. `floats_per_point` is for raw files alone.
pub fn read(path: &Path, floats_per_point: Option<usize>) -> Result<Contents> {
    let file = File::open(path).map_err(|cause| Error::reading(path, cause))?;
    let read = || {
        require!(!path.is_dir(), "this is a folder; name a file in it");
        let format = by_ending(path, &ENDINGS)?;
        require!(format == Format::Raw || floats_per_point.is_none(), "--floats-per-point is for raw .bin files only");
        let input = BufReader::with_capacity(1 << 16, file);
        match format {
            Format::Text => text::read(input),
            Format::Raw => raw::read(input, path, floats_per_point),
            Format::Pcd => pcd::read(input),
            Format::Ply => ply::read(input),
            Format::Off => off::read(input),
            Format::Las => las::read(input),
            Format::Npy => npy::read(input),
        }
    };
    read().map_err(|error| error.at(path.display()))
}

fn by_ending<T: Copy>(path: &Path, endings: &[(&str, T)]) -> Result<T> {
    let ending = format!(".{}", path.extension().unwrap_or_default().display());
    choose("file ending", &ending, endings).map_err(|_| {
        let names: Vec<&str> = endings.iter().map(|&(name, _)| name).collect();
        mistake!("the name does not say which format this is; it must end in one of {}", names.join(" "))
    })
}

/// Refuses a stated number of points that is past the limit.
fn check_count(count: u64) -> Result<usize> {
    require!(count <= MOST_POINTS as u64, "a count of {count} points is past the limit of {MOST_POINTS}");
    Ok(count as usize)
}

/// For a failure of the disk, or of a library that reads a format for us.
fn unreadable(cause: impl std::fmt::Display) -> Error {
    mistake!("cannot be read: {cause}")
}

impl Contents {
    fn new(format: impl Into<String>) -> Self {
        Self { format: format.into(), ..Self::default() }
    }

    /// Adds a row, whose numbers `value` looks up by the places of the fields.
    #[inline]
    fn push<P: Copy>(&mut self, fields: Fields<P>, mut value: impl FnMut(P) -> Result<f64>) -> Result<()> {
        self.rows.push([value(fields.xyz[0])?, value(fields.xyz[1])?, value(fields.xyz[2])?]);
        if let Some(label) = fields.label {
            // Through i64, so that -1 for "no label" stays apart from class 0.
            self.labels.push(value(label)? as i64 as u32);
        }
        Ok(())
    }

    pub fn into_cloud(self) -> Result<Cloud> {
        let cloud = Cloud::new(&self.rows)?.with_format(self.format);
        drop(self.rows);
        Ok(if self.labels.is_empty() { cloud } else { cloud.with_labels(&self.labels) })
    }
}

/// Where a record keeps what we want from it.
#[derive(Clone, Copy)]
struct Fields<P> {
    xyz: [P; 3],
    label: Option<P>,
}

impl Fields<usize> {
    const FIRST_THREE: Self = Self { xyz: [0, 1, 2], label: None };

    /// Finds the fields among `names`, in any letter case.
    fn find(names: &[&str]) -> Result<Self> {
        let place = |wanted| names.iter().position(|name| name.eq_ignore_ascii_case(wanted));
        let axis =
            |axis| place(axis).ok_or_else(|| mistake!("there is no {axis} among the fields `{}`", names.join(" ")));
        Ok(Self { xyz: [axis("x")?, axis("y")?, axis("z")?], label: place("label") })
    }

    fn map<P>(self, place: impl Fn(usize) -> P) -> Fields<P> {
        Fields { xyz: self.xyz.map(&place), label: self.label.map(place) }
    }
}
