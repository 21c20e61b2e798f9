//! NumPy arrays with a row per point.

use std::io::Read;

use npyz::{DType, Endianness, NpyHeader, Order};

use super::binary::{LARGEST_RECORD, Scalar, for_each_record, read_records};
use super::{Contents, Fields, Input, check_count};
use crate::Result;
use crate::error::{mistake, require};

pub fn read(mut input: Input) -> Result<Contents> {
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
    if header.order() == Order::C {
        let fields = Fields::FIRST_THREE.map(|axis| (scalar, axis * scalar.size));
        read_records(input, rows, columns as usize * scalar.size, fields, &mut contents)?;
        return Ok(contents);
    }
    for column in 0..columns as usize {
        let mut row = 0;
        let place = |bytes: &[u8]| {
            match column {
                0 => contents.rows.push([scalar.decode(bytes); 3]),
                1 | 2 => contents.rows[row][column] = scalar.decode(bytes),
                _ => {}
            }
            row += 1;
            Ok(())
        };
        for_each_record(&mut input, rows, scalar.size, place)
            .map_err(|error| error.at(format_args!("column {}", column + 1)))?;
    }
    Ok(contents)
}
