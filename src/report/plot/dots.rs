//! A dot for each name, with the range around it. Unlike a bar, a dot suits a log axis.

use plotters::prelude::*;

use super::style::{LegendKey, colour};
use super::{Axis, Canvas, Drawn, Plot, frame};
use crate::report::table::Table;

pub struct Dots {
    pub x: Axis,
    pub dots: Vec<Dot>,
}

pub struct Dot {
    pub name: String,
    /// The number of its colour and marker.
    pub style: usize,
    pub value: f64,
    pub range: Option<[f64; 2]>,
}

impl Plot for Dots {
    fn size(&self) -> (u32, u32) {
        frame::size_of_rows(self.dots.len())
    }

    fn draw(&self, canvas: &Canvas) -> Drawn {
        let values = self.dots.iter().flat_map(|dot| dot.range.unwrap_or([dot.value; 2]));
        let names: Vec<&str> = self.dots.iter().map(|dot| dot.name.as_str()).collect();
        let mut chart = frame::rows(canvas, &self.x, values, &names)?;
        for (row, Dot { style, value, range, .. }) in (0..).map(|row| f64::from(row) + 0.5).zip(&self.dots) {
            let pen = colour(*style).stroke_width(2);
            chart.draw_series(range.map(|[low, high]| ErrorBar::new_horizontal(row, low, *value, high, pen, 8)))?;
            LegendKey::Marker(*style).draw(canvas, frame::pixel(canvas, chart.backend_coord(&(*value, row))))?;
        }
        Ok(())
    }

    fn legend(&self) -> Vec<(LegendKey, &str)> {
        Vec::new()
    }

    fn data(&self) -> Table {
        let mut table = Table::default();
        table.column("series", &self.dots, |dot| dot.name.clone());
        table.column(&self.x.label, &self.dots, |dot| dot.value.to_string());
        for (end, name) in ["low", "high"].into_iter().enumerate() {
            if self.dots.iter().any(|dot| dot.range.is_some()) {
                table.column(name, &self.dots, |dot| dot.range.map_or(dot.value, |range| range[end]).to_string());
            }
        }
        table
    }
}
