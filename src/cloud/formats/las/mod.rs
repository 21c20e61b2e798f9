//! LAS and LAZ files, with their scale and offset applied.

mod sizes;

use std::io::Seek;

use las::{PointDataBuilder, Reader, ReaderOptions};

use super::{Contents, Seekable, unreadable};
use crate::Result;
use crate::cloud::{Extra, Request};
use crate::error::{mistake, require};

const BYTES_AT_ONCE: u64 = 32 << 20;

pub fn read(mut input: Seekable, request: &Request) -> Result<Contents> {
    let options = ReaderOptions::default().with_laz_parallelism(sizes::check(&mut input)?);
    input.rewind().map_err(unreadable)?;
    let mut reader = Reader::with_options(input, options).map_err(sizes::damaged_header)?;
    let header = reader.header().clone();
    let (count, format) = (header.number_of_points() as usize, header.point_format());
    let record_size = u64::from(format.len());

    let mut contents =
        Contents::new(format!("{} {}", if format.is_compressed { "LAZ" } else { "LAS" }, header.version()));
    let mut block = PointDataBuilder::new().for_header(&header).build();
    while contents.rows.len() < count {
        let next = contents.rows.len() + 1;
        let read = reader.fill_points(BYTES_AT_ONCE / record_size, &mut block);
        let read =
            read.map_err(|cause| mistake!("damaged or cut short at or after record {next} of {count}: {cause}"))?;
        require!(read > 0, "the file ends in record {next} of {count}");
        contents.rows.extend(block.x().zip(block.y()).zip(block.z()).map(|((x, y), z)| [x, y, z]));
        if request.needs_labels {
            contents.labels.extend(block.classification().map(u32::from));
        }
        if let Some(colours) = block.rgb().filter(|_| request.extra == Some(Extra::Colour)) {
            contents.extras.extend(colours.map(|(red, green, blue)| [red, green, blue].map(f32::from)));
        }
    }
    Ok(contents)
}
