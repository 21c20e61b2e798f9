//! Checks a file's stated sizes against its length. The `las` and `laz` crates allocate by them unchecked.

use std::io::{Read, Seek, SeekFrom};

use las::{Header, LazParallelism, raw};
use laz::laszip::{ChunkTable, LazVlr};

use crate::Result;
use crate::cloud::formats::{Seekable, check_count, unreadable};
use crate::error::{mistake, require};

/// A parallel reader holds whole chunks in memory. They usually have 50,000 points.
const MOST_POINTS_IN_PARALLEL: u64 = 1 << 20;

/// The number of LASzip's first compressor.
const POINTWISE: u16 = 1;

/// Returns how the points can be read safely.
pub fn check(input: &mut Seekable) -> Result<LazParallelism> {
    let length = input.get_ref().metadata().map_err(unreadable)?.len();
    let raw = raw::Header::read_from(&mut *input).map_err(damaged_header)?;
    if let Some(extension) = raw.evlr {
        let size = number_at(input, extension.start_of_first_evlr.saturating_add(20), 8);
        require!(size.is_some_and(|size| size < length), "the file ends before the record that follows its points");
    }
    let header = input.rewind().map_err(Into::into).and_then(|()| Header::new(&mut *input)).map_err(damaged_header)?;
    let (count, start) = (check_count(header.number_of_points())? as u64, u64::from(raw.offset_to_point_data));
    require!(count > 0, "there are no points");
    if header.point_format().is_compressed {
        return check_chunks(input, &header, start, length);
    }
    let held = length.saturating_sub(start) / u64::from(header.point_format().len());
    require!(held >= count, "the file ends in record {} of {count}", held + 1);
    Ok(LazParallelism::No)
}

/// LAZ data is the place of a table, the chunks, and then that table of their sizes.
fn check_chunks(input: &mut Seekable, header: &Header, start: u64, length: u64) -> Result<LazParallelism> {
    let (count, format) = (header.number_of_points(), header.point_format());
    let (layout, record_size) = (header.laz_vlr().map_err(damaged_header)?, u64::from(format.len()));
    let settings = header.all_vlrs().find(|record| record.record_id == LazVlr::RECORD_ID);
    require!(
        !settings.is_some_and(|record| record.data.starts_with(&POINTWISE.to_le_bytes())),
        "it uses LASzip's old pointwise compressor, which has no chunks and is not supported; \
         save it again with a current laszip or PDAL"
    );
    require!(layout.items_size() == record_size, "the header gives two sizes for a record");

    // A writer that cannot seek leaves -1, and puts the place at the end.
    let stated = number_at(input, start, 8).filter(|place| place.cast_signed() > start.cast_signed());
    let place = stated.or_else(|| number_at(input, length - 8, 8)).filter(|place| (start + 8..length).contains(place));
    let cut_short = || mistake!("the file is cut short or damaged: no table follows its {count} compressed records");
    let room = place.ok_or_else(cut_short)? - start - 8;
    number_at(input, start + 8 + room + 4, 4)
        .filter(|&chunks| chunks <= room / record_size + 1)
        .ok_or_else(cut_short)?;
    input.seek(SeekFrom::Start(start)).map_err(unreadable)?;
    let table = ChunkTable::read_from(&mut *input, &layout).map_err(|_| cut_short())?;

    // From format 6 on, a chunk has its first point, its count, and the sizes of its layers.
    let extras = [format.has_color, format.has_nir, format.has_waveform].map(u64::from).iter().sum::<u64>();
    let layers = if format.is_extended { 9 + extras + u64::from(format.extra_bytes) } else { 0 };
    let (mut points, mut bytes) = (0u64, 0u64);
    for chunk in table.as_ref().iter().filter(|chunk| chunk.byte_count > 0) {
        let sizes = (1..=layers).map(|layer| number_at(input, start + 8 + bytes + record_size + 4 * layer, 4));
        let fits = sizes.sum::<Option<u64>>().is_some_and(|size| size <= chunk.byte_count);
        bytes = bytes.saturating_add(chunk.byte_count);
        require!(fits && bytes <= room, "the chunk that starts at record {} of {count} is damaged", points + 1);
        points += chunk.point_count.min(count);
    }
    require!(points >= count, "the file ends before record {} of {count}", points + 1);
    let are_small = table.as_ref().iter().all(|chunk| chunk.point_count <= MOST_POINTS_IN_PARALLEL);
    Ok(if are_small { LazParallelism::Yes } else { LazParallelism::No })
}

fn number_at(input: &mut Seekable, place: u64, size: usize) -> Option<u64> {
    let mut bytes = [0; 8];
    input.seek(SeekFrom::Start(place)).and_then(|_| input.read_exact(&mut bytes[..size])).ok()?;
    Some(u64::from_le_bytes(bytes))
}

pub fn damaged_header(cause: las::Error) -> crate::Error {
    mistake!("the LAS header is damaged, or the file is cut short: {cause}")
}
