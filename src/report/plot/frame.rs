//! The axes, grid and labels that a plot draws its marks into.

use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::FittedAxis;
use super::style::{GRID, font};
use super::{Axis, Canvas, Drawn, LETTER, WIDTH, shortened};

type Chart<'a, 'b, Y> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<FittedAxis, Y>>;

pub const SIZE_OF_PLANE: (u32, u32) = (WIDTH, 390);

/// Two axes, each fitted to its values.
pub fn plane<'a, 'b>(
    canvas: &'a Canvas<'b>,
    (x, xs): (&Axis, impl Iterator<Item = f64>),
    (y, ys): (&Axis, impl Iterator<Item = f64>),
) -> Drawn<Chart<'a, 'b, FittedAxis>> {
    let mut chart = margins(canvas).y_label_area_size(76).build_cartesian_2d(x.span(xs), y.span(ys))?;
    let mut mesh = chart.configure_mesh();
    mesh.x_desc(&x.label).y_desc(&y.label).label_style(font(17)).axis_desc_style(font(19));
    mesh.bold_line_style(GRID).light_line_style(TRANSPARENT).draw()?;
    Ok(chart)
}

pub fn size_of_rows(rows: usize) -> (u32, u32) {
    (WIDTH, 70 + (30 * rows as u32).min(640))
}

/// One axis across, and a row for each name. Row n lies between y = n and y = n + 1.
pub fn rows<'a, 'b>(
    canvas: &'a Canvas<'b>,
    x: &Axis,
    xs: impl Iterator<Item = f64>,
    names: &[&str],
) -> Drawn<Chart<'a, 'b, RangedCoordf64>> {
    let names: Vec<String> = names.iter().map(|name| shortened(name, 44)).collect();
    let longest = names.iter().map(|name| name.chars().count() as u32).max().unwrap_or(0);
    let mut chart = margins(canvas)
        .margin_left((30 + LETTER * longest).min(WIDTH / 2))
        .build_cartesian_2d(x.span(xs), names.len() as f64..0.0)?;
    let mut mesh = chart.configure_mesh();
    mesh.disable_y_mesh().x_desc(&x.label).label_style(font(17)).axis_desc_style(font(19));
    mesh.bold_line_style(GRID).light_line_style(TRANSPARENT).draw()?;

    let left = chart.plotting_area().get_base_pixel().0;
    for (row, name) in (0..).map(f64::from).zip(&names) {
        let end = pixel(canvas, (left - 8, chart.backend_coord(&(1.0, row + 0.5)).1));
        canvas.draw_text(name, &font(17).pos(Pos::new(HPos::Right, VPos::Center)), end)?;
    }
    Ok(chart)
}

/// From a pixel of the whole figure to one of `canvas`.
pub fn pixel(canvas: &Canvas, (x, y): (i32, i32)) -> (i32, i32) {
    let (left, top) = canvas.get_base_pixel();
    (x - left, y - top)
}

fn margins<'a, 'b>(canvas: &'a Canvas<'b>) -> ChartBuilder<'a, 'a, SVGBackend<'b>> {
    let mut builder = ChartBuilder::on(canvas);
    builder.margin(10).margin_right(28).x_label_area_size(48);
    builder
}
