//! NumPy arrays with a row per point.

use std::io::{Read, Seek, SeekFrom};

use npyz::{DType, Endianness, NpyHeader, Order};

use super::binary::{LARGEST_RECORD, Scalar, read_records};
use super::{Contents, Fields, Input, check_count, unreadable};
use crate::Result;
use crate::cloud::Request;
use crate::error::{mistake, require};

pub fn read(mut input: Input, request: &Request) -> Result<Contents> {
    let header = NpyHeader::from_reader(input.by_ref().take(1 << 16))
        .map_err(|cause| mistake!("the NPY header is damaged: {cause}"))?;
    let DType::Plain(dtype) = header.dtype() else {
        return Err(mistake!(
            "the header describes records with named fields; save a plain array with a row per point"
        ));
    };
    let big_endian = dtype.endianness() == Endianness::Big;
    let scalar = Scalar::new(dtype.type_char().to_str(), dtype.size_field(), big_endian)
        .map_err(|error| error.at("the header"))?;
    let (rows, columns) = match *header.shape() {
        [rows, columns] | [1, rows, columns] if columns >= 3 => (check_count(rows)?, columns),
        ref shape => {
            return Err(mistake!("the header's shape is {shape:?}, but points need rows of 3 or more columns"));
        }
    };
    // No point has dozens of values in a cloud of a few points.
    require!(
        columns <= LARGEST_RECORD as u64 / 8 && !(rows < 10 && columns > 32),
        "the header's shape is [{rows}, {columns}]; transpose the array, so that each point is a row"
    );

    let mut contents = Contents::new(format!("NPY, {dtype}"));
    let fields = Fields::unnamed(columns as usize, request);
    if header.order() == Order::C {
        let fields = fields.map(|column| (scalar, column * scalar.size));
        read_records(input, rows, columns as usize * scalar.size, fields, &mut contents)?;
    } else {
        read_by_column(input, [rows, columns as usize], scalar, fields, &mut contents)?;
    }
    Ok(contents)
}

/// Reads an array in Fortran's order, a band of rows at a time.
fn read_by_column(
    mut input: Input,
    [rows, columns]: [usize; 2],
    scalar: Scalar,
    fields: Fields<usize>,
    contents: &mut Contents,
) -> Result<()> {
    const BAND: usize = 1 << 16;
    let start = input.stream_position().map_err(unreadable)?;
    let held = (input.get_ref().metadata().map_err(unreadable)?.len() - start) as usize / scalar.size;
    require!(
        held >= rows * columns,
        "the file ends in record {} of {rows}, in column {}",
        held % rows + 1,
        held / rows + 1
    );
    let mut bands = vec![Vec::new(); fields.last() + 1];
    for first in (0..rows).step_by(BAND) {
        let count = BAND.min(rows - first);
        for (column, band) in bands.iter_mut().enumerate() {
            band.resize(count * scalar.size, 0);
            let place = SeekFrom::Start(start + ((column * rows + first) * scalar.size) as u64);
            input.seek(place).and_then(|_| input.read_exact(band)).map_err(unreadable)?;
        }
        for row in 0..count {
            contents.push(&fields, |column| Ok(scalar.decode(&bands[column][row * scalar.size..])))?;
        }
    }
    Ok(())
}
