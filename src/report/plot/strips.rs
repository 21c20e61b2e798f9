//! Thin rows of coloured patches, one row for each core.

use std::ops::Range;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::style::{LegendKey, colour, font};
use super::{Axis, Canvas, Drawn, Plot};
use crate::report::table::Table;

const WIDTH: u32 = 1200;

pub struct Strips {
    /// The quantity along the rows, with its unit.
    pub label: String,
    /// The name of each colour.
    pub parts: Vec<String>,
    pub rows: Vec<(String, Vec<Patch>)>,
    pub data: Table,
}

pub struct Patch {
    pub along: Range<f64>,
    /// Within its row, from 0 to 1.
    pub across: Range<f64>,
    pub part: usize,
}

impl Plot for Strips {
    fn size(&self) -> (u32, u32) {
        (WIDTH, 70 + 20 * self.rows.len() as u32)
    }

    fn draw(&self, canvas: &Canvas) -> Drawn {
        let ends = self.rows.iter().flat_map(|(_, patches)| patches).map(|patch| patch.along.end);
        let mut chart = ChartBuilder::on(canvas)
            .margin(10)
            .margin_left(90)
            .margin_right(40)
            .x_label_area_size(48)
            .build_cartesian_2d(Axis::from_zero("").span(ends), self.rows.len() as f64..0.0)?;
        chart
            .configure_mesh()
            .disable_mesh()
            .x_desc(&self.label)
            .label_style(font(17))
            .axis_desc_style(font(19))
            .draw()?;

        let (left, top) = canvas.get_base_pixel();
        for (row, (name, patches)) in (0..).map(f64::from).zip(&self.rows) {
            for Patch { along, across, part } in patches {
                let corner = |x, y: f64| chart.backend_coord(&(x, row + 0.1 + 0.8 * y));
                let [from, to] = [corner(along.start, across.start), corner(along.end, across.end)];
                if from.0 < to.0 && from.1 < to.1 {
                    canvas
                        .draw(&Rectangle::new([from, to].map(|(x, y)| (x - left, y - top)), colour(*part).filled()))?;
                }
            }
            let (x, y) = chart.backend_coord(&(0.0, row + 0.5));
            canvas.draw_text(name, &font(16).pos(Pos::new(HPos::Right, VPos::Center)), (x - left - 8, y - top))?;
        }
        Ok(())
    }

    fn legend(&self) -> Vec<(LegendKey, &str)> {
        self.parts.iter().enumerate().map(|(part, name)| (LegendKey::Swatch(part), name.as_str())).collect()
    }

    fn data(&self) -> Table {
        self.data.clone()
    }
}
