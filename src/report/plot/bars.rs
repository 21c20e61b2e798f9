//! Horizontal bars, each a stack of parts.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::style::{GRID, Key, colour, font};
use super::{Axis, Canvas, Drawn, LETTER, Plot, WIDTH};
use crate::report::table::Table;

pub struct Bars {
    /// The quantity, with its unit.
    pub label: String,
    pub parts: Vec<String>,
    /// Each bar's name, and a value for each part.
    pub bars: Vec<(String, Vec<f64>)>,
}

impl Plot for Bars {
    fn size(&self) -> (u32, u32) {
        (WIDTH, 70 + (30 * self.bars.len() as u32).min(640))
    }

    fn draw(&self, canvas: &Canvas) -> Drawn {
        let longest = self.bars.iter().map(|(name, _)| name.chars().count() as u32).max().unwrap_or(0);
        let totals = self.bars.iter().map(|(_, values)| values.iter().sum());
        let mut chart = ChartBuilder::on(canvas)
            .margin(10)
            .margin_left((20 + LETTER * longest).min(WIDTH / 2))
            .margin_right(28)
            .x_label_area_size(48)
            .build_cartesian_2d(Axis::from_zero("").span(totals), self.bars.len() as f64..0.0)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_y_mesh().x_desc(&self.label).label_style(font(17)).axis_desc_style(font(19));
        mesh.bold_line_style(GRID).light_line_style(TRANSPARENT).draw()?;

        let (left, top) = canvas.get_base_pixel();
        for (row, (name, values)) in (0..).map(f64::from).zip(&self.bars) {
            let mut end = 0.0;
            chart.draw_series(values.iter().enumerate().filter(|&(_, &value)| value > 0.0).map(|(part, value)| {
                end += value;
                Rectangle::new([(end - value, row + 0.15), (end, row + 0.85)], colour(part).filled())
            }))?;
            let (x, y) = chart.backend_coord(&(0.0, row + 0.5));
            canvas.draw_text(name, &font(17).pos(Pos::new(HPos::Right, VPos::Center)), (x - left - 8, y - top))?;
        }
        Ok(())
    }

    fn legend(&self) -> Vec<(Key, &str)> {
        self.parts.iter().enumerate().map(|(part, name)| (Key::Swatch(part), name.as_str())).collect()
    }

    fn data(&self) -> Table {
        let mut table = Table::default();
        table.column("series", &self.bars, |(name, _)| name.clone());
        for (part, name) in self.parts.iter().enumerate() {
            table.column(format!("{}: {name}", self.label), &self.bars, |(_, values)| values[part].to_string());
        }
        table
    }
}
