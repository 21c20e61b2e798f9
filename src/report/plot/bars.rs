//! Horizontal bars, each a stack of parts.

use plotters::prelude::*;

use super::style::{LegendKey, colour};
use super::{Axis, Canvas, Drawn, Plot, frame};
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
        frame::size_of_rows(self.bars.len())
    }

    fn draw(&self, canvas: &Canvas) -> Drawn {
        let totals = self.bars.iter().map(|(_, values)| values.iter().sum());
        let names: Vec<&str> = self.bars.iter().map(|(name, _)| name.as_str()).collect();
        let mut chart = frame::rows(canvas, &Axis::from_zero(&self.label), totals, &names)?;
        for (row, (_, values)) in (0..).map(f64::from).zip(&self.bars) {
            let mut end = 0.0;
            chart.draw_series(values.iter().enumerate().filter(|&(_, &value)| value > 0.0).map(|(part, value)| {
                end += value;
                Rectangle::new([(end - value, row + 0.15), (end, row + 0.85)], colour(part).filled())
            }))?;
        }
        Ok(())
    }

    fn legend(&self) -> Vec<(LegendKey, &str)> {
        self.parts.iter().enumerate().map(|(part, name)| (LegendKey::Swatch(part), name.as_str())).collect()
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
