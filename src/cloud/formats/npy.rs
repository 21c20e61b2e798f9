//! NumPy arrays with a row per point, or with a record of named fields per point.

use std::io::{Read, Seek, SeekFrom};

use npyz::{DType, Endianness, Field, NpyHeader, Order, TypeStr};

use super::binary::{LARGEST_RECORD, Scalar, read_records};
use super::{Contents, Fields, Seekable, check_count, unreadable};
use crate::Result;
use crate::cloud::Request;
use crate::error::{mistake, require};

pub fn read(mut input: Seekable, request: &Request) -> Result<Contents> {
    let header = NpyHeader::from_reader(input.by_ref().take(1 << 16))
        .map_err(|cause| mistake!("the NPY header is damaged: {cause}"))?;
    let dtype = match header.dtype() {
        DType::Plain(dtype) => dtype,
        DType::Record(fields) => return read_named(input, &header, &fields, request),
        DType::Array(..) => {
            return Err(mistake!("the header's type is an array; save a plain array with a row per point"));
        }
    };
    let scalar = scalar_of(&dtype).map_err(|error| error.at("the header"))?;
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

fn scalar_of(dtype: &TypeStr) -> Result<Scalar> {
    Scalar::new(dtype.type_char().to_str(), dtype.size_field(), dtype.endianness() == Endianness::Big)
}

/// Reads a structured array, of any shape. Fields that are not single numbers are passed over.
fn read_named(input: Seekable, header: &NpyHeader, fields: &[Field], request: &Request) -> Result<Contents> {
    let (mut names, mut columns, mut size) = (Vec::new(), Vec::new(), 0usize);
    for Field { name, dtype } in fields {
        if let DType::Plain(dtype) = dtype
            && let Ok(scalar) = scalar_of(dtype)
        {
            names.push(name.as_str());
            columns.push((scalar, size));
        }
        let bytes = dtype.num_bytes().ok_or_else(|| mistake!("the header's field `{name}` has no fixed size"))?;
        size = size.saturating_add(bytes);
    }
    let count = check_count(header.shape().iter().fold(1, |count, &length| length.saturating_mul(count)))?;
    let wanted = Fields::find(&names, request).map_err(|error| error.at("the header"))?;
    let mut contents = Contents::new("NPY, named fields");
    read_records(input, count, size, wanted.map(|field| columns[field]), &mut contents)?;
    Ok(contents)
}

/// Reads an array in Fortran's order, a band of rows at a time.
fn read_by_column(
    mut input: Seekable,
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
