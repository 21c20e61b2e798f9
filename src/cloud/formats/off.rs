//! OFF meshes. The vertices are the points.

use std::io::BufReader;

use super::cells::{Cells, Separator};
use super::lines::{TextLines, count, excerpt};
use super::{Contents, Fields, SequentialFile, cells, check_count};
use crate::cloud::Request;
use crate::error::{mistake, require};
use crate::{Result, files};

pub fn read(input: SequentialFile, request: &Request) -> Result<Contents> {
    let mut lines = TextLines::new(BufReader::new(files::decoded(input)));
    lines.expect(format_args!("the keyword OFF"))?;
    let text =
        |lines: &TextLines<_>| lines.words().join(" ").to_uppercase().split('#').next().unwrap_or_default().to_string();

    // ModelNet has the counts fused to the keyword. A prefix adds texture, colour or normal columns.
    let first = text(&lines);
    let after_keyword = first.trim_start_matches(['S', 'T', 'C', 'N']).strip_prefix("OFF");
    let mut counts = after_keyword
        .ok_or_else(|| lines.locate(mistake!("`{}` is not the keyword OFF", excerpt(lines.bytes()))))?
        .to_string();
    if counts.trim().is_empty() {
        lines.expect(format_args!("the counts"))?;
        counts = text(&lines);
    }
    let read_counts = || {
        let counts: Vec<u64> = counts.split_whitespace().map(count).collect::<Result<_>>()?;
        require!(counts.len() >= 2, "this line must count the vertices and the faces");
        Ok((check_count(counts[0])?, counts[1]))
    };
    let (vertices, faces) = read_counts().map_err(|error| lines.locate(error))?;

    let mut contents = Contents::new("OFF");
    cells::read_records(&mut lines, vertices, 3, Fields::FIRST_THREE, &mut contents)?;
    // With too high a count of vertices, faces would have passed for points. It shows as faces that are missing.
    let mut cells = Cells::default();
    for face in 1..=faces {
        lines.expect(format_args!("face {face} of {faces}"))?;
        let corners = corners(&mut cells, lines.bytes()).map_err(|error| lines.locate(error))?;
        if request.surface_points.is_some() {
            contents.push_face(&corners, vertices).map_err(|error| lines.locate(error))?;
        }
    }
    Ok(contents)
}

/// A face is a count and that many vertices. A colour may follow.
fn corners(cells: &mut Cells, line: &[u8]) -> Result<Vec<f64>> {
    cells.split(line, Separator::Blanks);
    let corners = count(&excerpt(cells.text(line, 0))).map_err(|error| error.at("a face should start here"))?;
    require!(cells.len() as u64 > corners, "this face has {corners} corners, but the line names {}", cells.len() - 1);
    (1..=corners as usize).map(|column| cells.number(line, column)).collect()
}
