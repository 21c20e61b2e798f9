//! LAS and LAZ files, with their scale and offset applied.

use las::{PointDataBuilder, Reader};

use super::{Contents, Input, check_count, unreadable};
use crate::Result;
use crate::cloud::{Extra, Request};
use crate::error::{mistake, require};

const BYTES_AT_ONCE: u64 = 32 << 20;

pub fn read(input: Input, request: &Request) -> Result<Contents> {
    let file_size = input.get_ref().metadata().map_err(unreadable)?.len();
    let mut reader =
        Reader::new(input).map_err(|cause| mistake!("the LAS header is damaged, or the file is cut short: {cause}"))?;
    let header = reader.header().clone();
    let (count, format) = (check_count(header.number_of_points())?, header.point_format());
    let record_size = u64::from(format.len());
    if !format.is_compressed {
        let start = header.clone().into_raw().map_err(unreadable)?.offset_to_point_data;
        let held = file_size.saturating_sub(start.into()) / record_size;
        require!(held >= count as u64, "the file ends in record {} of {count}", held + 1);
    }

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
