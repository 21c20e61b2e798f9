//! The Point Cloud Library's PCD files: `ascii`, `binary` and `binary_compressed`.

use std::collections::HashMap;
use std::io::Read;

use super::binary::{self, LARGEST_RECORD, Scalar};
use super::lines::{TextLines, count, excerpt};
use super::{Contents, Fields, SequentialFile, cells, check_count, unreadable};
use crate::Result;
use crate::cloud::Request;
use crate::error::{mistake, require, unknown};

const KEYS: [&str; 11] =
    ["VERSION", "FIELDS", "COLUMNS", "SIZE", "TYPE", "COUNT", "WIDTH", "HEIGHT", "VIEWPOINT", "POINTS", "DATA"];

struct Field {
    scalar: Scalar,
    count: usize,
    is_padding: bool,
}

struct PcdHeader {
    fields: Vec<Field>,
    wanted: Fields<usize>,
    points: usize,
    encoding: String,
}

pub fn read(input: SequentialFile, request: &Request) -> Result<Contents> {
    let mut lines = TextLines::new(input);
    let PcdHeader { fields, wanted, points, encoding } = read_header(&mut lines, request)?;
    let mut contents = Contents::new(format!("PCD, {encoding}"));
    match encoding.as_str() {
        "ascii" => {
            let values = offsets(&fields, |field| field.count);
            cells::read_records(
                &mut lines,
                points,
                values[fields.len()],
                wanted.map(|field| values[field]),
                &mut contents,
            )?;
            require!(
                !lines.advance()?,
                "line {}: there is more than the {points} points that the header states",
                lines.number()
            );
        }
        "binary" => {
            let bytes = offsets(&fields, Field::bytes);
            let columns = wanted.map(|field| (fields[field].scalar, bytes[field]));
            binary::read_records(lines.input, points, bytes[fields.len()], columns, &mut contents)?;
        }
        "binary_compressed" => read_compressed(lines.input, &fields, wanted, points, &mut contents)?,
        other => return Err(lines.locate(unknown("DATA", other, ["ascii", "binary", "binary_compressed"]))),
    }
    Ok(contents)
}

impl Field {
    fn bytes(&self) -> usize {
        self.scalar.size * self.count
    }
}

/// Where each field starts, and then where the last ends.
fn offsets(fields: &[Field], width: impl Fn(&Field) -> usize) -> Vec<usize> {
    let ends = fields.iter().scan(0, |end, field| {
        *end += width(field);
        Some(*end)
    });
    std::iter::once(0).chain(ends).collect()
}

fn read_header(lines: &mut TextLines<SequentialFile>, request: &Request) -> Result<PcdHeader> {
    let mut entries: HashMap<String, (usize, Vec<String>)> = HashMap::new();
    while !entries.contains_key("DATA") {
        lines.expect(format_args!("the header's DATA line"))?;
        let mut words = lines.words().into_iter();
        let Some(key) = words.next().map(|key| key.to_uppercase()).filter(|key| !key.starts_with('#')) else {
            continue;
        };
        require!(
            KEYS.contains(&key.as_str()),
            "line {}: `{}` is not part of a PCD header",
            lines.number(),
            excerpt(lines.bytes())
        );
        entries.insert(key.replace("COLUMNS", "FIELDS"), (lines.number(), words.collect()));
    }
    let at = |key: &str| format!("line {}", entries.get(key).map_or(lines.number(), |(line, _)| *line));
    let list = |key: &str| entries.get(key).map(|(_, words)| words.iter().map(String::as_str).collect::<Vec<_>>());
    let number =
        |key: &str| list(key).map(|words| count(&words.join(" ")).map_err(|error| error.at(at(key)))).transpose();

    let names = list("FIELDS").ok_or_else(|| mistake!("{}: the header has no FIELDS", at("FIELDS")))?;
    let per_field = |key: &str, default: &'static str| {
        let words = list(key).unwrap_or(vec![default; names.len()]);
        require!(
            words.len() == names.len(),
            "{}: {key} has {} entries for {} fields",
            at(key),
            words.len(),
            names.len()
        );
        Ok(words)
    };
    let (sizes, kinds, counts) = (per_field("SIZE", "4")?, per_field("TYPE", "F")?, per_field("COUNT", "1")?);
    let field = |i: usize| {
        let size = count(sizes[i]).map_err(|error| error.at(at("SIZE")))?;
        let count = count(counts[i]).map_err(|error| error.at(at("COUNT")))?;
        require!(count <= LARGEST_RECORD as u64, "{}: a field cannot have a COUNT of {count}", at("COUNT"));
        // A packed colour is bytes, whatever type it claims, and so is a Boolean.
        let is_bytes = names[i].to_lowercase().starts_with("rgb") || kinds[i].eq_ignore_ascii_case("b");
        let kind = if is_bytes { "U" } else { kinds[i] };
        let scalar = Scalar::new(kind, size, false).map_err(|error| error.at(at("TYPE")))?;
        Ok(Field { scalar, count: count as usize, is_padding: names[i] == "_" })
    };

    let height = number("HEIGHT")?.unwrap_or(1);
    let grid = number("WIDTH")?.map(|width| width.saturating_mul(height));
    let points = number("POINTS")?
        .or(grid)
        .ok_or_else(|| mistake!("{}: the header has neither POINTS nor WIDTH", at("POINTS")))?;
    require!(grid.is_none_or(|grid| grid == points || grid == 0), "{}: POINTS is not WIDTH times HEIGHT", at("POINTS"));
    let fields: Vec<Field> = (0..names.len()).map(field).collect::<Result<_>>()?;
    // A field with a COUNT of 0 holds nothing.
    let (names, fields): (Vec<&str>, _) = names.iter().zip(fields).filter(|(_, field)| field.count > 0).unzip();
    Ok(PcdHeader {
        fields,
        wanted: Fields::find(&names, request).map_err(|error| error.at(at("FIELDS")))?,
        points: check_count(points).map_err(|error| error.at(at("POINTS")))?,
        encoding: entries["DATA"].1.join(" ").to_lowercase(),
    })
}

/// Two sizes, then one LZF block that holds the first field of every point, then the second, and so on.
fn read_compressed(
    mut input: SequentialFile,
    fields: &[Field],
    wanted: Fields<usize>,
    points: usize,
    contents: &mut Contents,
) -> Result<()> {
    /// Three bytes of LZF stand for 264 at most.
    const BEST_RATIO: usize = 88;
    let mut sizes = [[0; 4]; 2];
    input.read_exact(sizes.as_flattened_mut()).map_err(|_| mistake!("the file ends before record 1 of {points}"))?;
    let [packed_size, size] = sizes.map(|bytes| u32::from_le_bytes(bytes) as usize);

    // PCL leaves padding out of the block. Some other writers keep it.
    let layouts =
        [offsets(fields, |field| if field.is_padding { 0 } else { field.bytes() }), offsets(fields, Field::bytes)];
    let starts = layouts.iter().find(|starts| starts[fields.len()].checked_mul(points) == Some(size));
    let starts = starts.filter(|_| size / BEST_RATIO <= packed_size);
    let starts =
        starts.ok_or_else(|| mistake!("the sizes of the compressed block do not fit the header's {points} records"))?;

    let mut packed = Vec::new();
    input.take(packed_size as u64).read_to_end(&mut packed).map_err(unreadable)?;
    require!(
        packed.len() == packed_size,
        "the file ends at byte {} of the {packed_size} that hold its {points} records",
        packed.len()
    );
    let mut block = vec![0; size];
    require!(
        lzf_rust::decompress(&packed, &mut block).is_ok_and(|written| written == size),
        "the compressed block that holds its {points} records is damaged"
    );
    drop(packed);
    block.truncate(starts[wanted.last() + 1] * points);
    block.shrink_to_fit();

    let value = |field: usize, point| {
        fields[field].scalar.decode(&block[starts[field] * points + point * fields[field].bytes()..])
    };
    (0..points).try_for_each(|point| contents.push(&wanted, |field| Ok(value(field, point))))
}
