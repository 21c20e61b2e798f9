//! Point-cloud files. `docs/formats.md` says what each reader takes.
//!
//! Readers keep the stored order and every stored point, finite or not, so that a row's number is its index.

mod binary;
mod cells;
mod contents;
mod fields;
mod gzip;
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

use std::io::{BufReader, Read};
use std::{fs::File, path::Path};

pub use write::Writer;

use contents::Contents;
use fields::Fields;

use super::{Extra, MOST_POINTS, Request};
use crate::error::{choose, mistake, require};
use crate::{Error, Result};

/// For a reader that goes through its file once.
type SequentialFile<'a> = BufReader<&'a mut dyn Read>;
/// For one that needs its file's length, or moves about in it.
type Seekable = BufReader<File>;

const BUFFER_SIZE: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
enum InputFormat {
    Text,
    /// Text whose name says what follows x, y and z.
    TextWith(Extra),
    Raw,
    Pcd,
    Ply,
    Off,
    Las,
    Npy,
}

const ENDINGS: [(&str, InputFormat); 15] = [
    (".xyz", InputFormat::Text),
    (".xyzn", InputFormat::TextWith(Extra::Normals)),
    (".xyzrgb", InputFormat::TextWith(Extra::Colour)),
    (".txt", InputFormat::Text),
    (".pts", InputFormat::Text),
    (".csv", InputFormat::Text),
    (".tsv", InputFormat::Text),
    (".asc", InputFormat::Text),
    (".bin", InputFormat::Raw),
    (".pcd", InputFormat::Pcd),
    (".ply", InputFormat::Ply),
    (".off", InputFormat::Off),
    (".las", InputFormat::Las),
    (".laz", InputFormat::Las),
    (".npy", InputFormat::Npy),
];

/// Reads a file in the format that its name ends in, before any `.gz`.
pub fn read(path: &Path, request: &Request) -> Result<Contents> {
    let file = File::open(path).map_err(|cause| Error::reading(path, cause))?;
    let read = || {
        require!(!path.is_dir(), "this is a folder; name a file in it");
        let name = gzip::plain_name(path);
        let (format, is_gzipped) = (by_ending(&name, &ENDINGS)?, name != path);
        require!(
            format == InputFormat::Raw || request.floats_per_point.is_none(),
            "--floats-per-point is for raw .bin files only"
        );
        let stream = |mut file: File, reader: fn(SequentialFile, &Request) -> Result<Contents>, request: &Request| {
            let read = |bytes: &mut dyn Read| reader(BufReader::with_capacity(BUFFER_SIZE, bytes), request);
            if is_gzipped { gzip::stream(file, read) } else { read(&mut file) }
        };
        let seekable = |file| -> Result<Seekable> {
            Ok(BufReader::with_capacity(BUFFER_SIZE, if is_gzipped { gzip::unpack(file)? } else { file }))
        };
        match format {
            InputFormat::Text => stream(file, text::read, request),
            InputFormat::TextWith(held) => {
                stream(file, text::read, &Request { extra: request.extra.filter(|&extra| extra == held), ..*request })
            }
            InputFormat::Pcd => stream(file, pcd::read, request),
            InputFormat::Ply => stream(file, ply::read, request),
            InputFormat::Off => stream(file, off::read, request),
            InputFormat::Raw => raw::read(seekable(file)?, &name, request.floats_per_point),
            InputFormat::Las => las::read(seekable(file)?, request),
            InputFormat::Npy => npy::read(seekable(file)?, request),
        }
    };
    read().map_err(|error| error.at(path.display()))
}

pub fn is_known(path: &Path) -> bool {
    by_ending(&gzip::plain_name(path), &ENDINGS).is_ok()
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
