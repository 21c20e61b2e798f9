//! Point-cloud files. `docs/formats.md` says what each reader takes.
//!
//! Readers keep the stored order and every stored point, finite or not, so that a row's number is its index.

mod binary;
mod cells;
mod contents;
mod fields;
mod header;
mod las;
mod lines;
mod npy;
mod off;
mod pcd;
mod ply;
mod raw;
mod surface;
mod text;
mod write;

use std::io::BufReader;
use std::{fs::File, path::Path};

pub use write::Writer;

use contents::Contents;
use fields::Fields;

use super::{MOST_POINTS, Request};
use crate::error::{choose, mistake, require};
use crate::{Error, Result};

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

/// Reads a file in the format that its name ends in.
pub fn read(path: &Path, request: &Request) -> Result<Contents> {
    let file = File::open(path).map_err(|cause| Error::reading(path, cause))?;
    let read = || {
        require!(!path.is_dir(), "this is a folder; name a file in it");
        let format = by_ending(path, &ENDINGS)?;
        require!(
            format == Format::Raw || request.floats_per_point.is_none(),
            "--floats-per-point is for raw .bin files only"
        );
        let input = BufReader::with_capacity(1 << 16, file);
        match format {
            Format::Text => text::read(input, request),
            Format::Raw => raw::read(input, path, request.floats_per_point),
            Format::Pcd => pcd::read(input, request),
            Format::Ply => ply::read(input, request),
            Format::Off => off::read(input, request),
            Format::Las => las::read(input, request),
            Format::Npy => npy::read(input, request),
        }
    };
    read().map_err(|error| error.at(path.display()))
}

pub fn is_known(path: &Path) -> bool {
    by_ending(path, &ENDINGS).is_ok()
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
