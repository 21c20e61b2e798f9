//! A cloud seen along its thinnest axis, once for each set of picks.

use std::collections::BTreeSet;

use plotters::prelude::*;

use super::style::{LegendKey, colour, font};
use super::{Canvas, Drawn, Plot};
use crate::report::numbers::rounded;
use crate::report::table::Table;

const COLUMNS: usize = 3;
const PANEL: u32 = 400;
const MARGIN: i32 = 14;
const HEADING: i32 = 26;
/// Pixels in a dot of the background. Drawing each dot once bounds the file's size, whatever the cloud's.
const DOT: i32 = 3;

pub struct Picture {
    pub cloud: Vec<[f64; 3]>,
    /// Each panel's name, style and picks.
    pub panels: Vec<(String, usize, Vec<[f64; 3]>)>,
}

/// From the cloud's coordinates to a panel's pixels, at one scale for both axes.
struct Projection {
    axes: [usize; 2],
    low: [f64; 3],
    high: [f64; 3],
    scale: f64,
}

impl Projection {
    fn of(cloud: &[[f64; 3]]) -> Self {
        let corner = |pick: fn(f64, f64) -> f64| {
            [0, 1, 2].map(|axis| cloud.iter().map(|point| point[axis]).fold(cloud[0][axis], pick))
        };
        let (low, high) = (corner(f64::min), corner(f64::max));
        let mut axes = [0, 1, 2];
        axes.sort_by(|&a, &b| (high[b] - low[b]).total_cmp(&(high[a] - low[a])));
        let width = (high[axes[0]] - low[axes[0]]).max(1e-30);
        Self { axes: [axes[0], axes[1]], low, high, scale: f64::from(PANEL as i32 - 2 * MARGIN) / width }
    }

    fn pixel(&self, point: &[f64; 3]) -> (i32, i32) {
        let [across, up] = self.axes;
        (
            MARGIN + ((point[across] - self.low[across]) * self.scale) as i32,
            HEADING + ((self.high[up] - point[up]) * self.scale) as i32,
        )
    }

    fn panel_height(&self) -> u32 {
        (self.pixel(&self.low).1 + MARGIN) as u32
    }
}

impl Plot for Picture {
    fn size(&self) -> (u32, u32) {
        (
            COLUMNS as u32 * PANEL,
            self.panels.len().div_ceil(COLUMNS) as u32 * Projection::of(&self.cloud).panel_height() + 20,
        )
    }

    fn draw(&self, canvas: &Canvas) -> Drawn {
        let view = Projection::of(&self.cloud);
        let dots: BTreeSet<_> =
            self.cloud.iter().map(|point| view.pixel(point)).map(|(x, y)| (y / DOT, x / DOT)).collect();
        let dots: Vec<_> = dots.into_iter().collect();
        let (panels, footer) = canvas.split_vertically(self.size().1 - 20);
        let areas = panels.split_evenly((self.panels.len().div_ceil(COLUMNS), COLUMNS));
        for ((name, style, picks), area) in self.panels.iter().zip(areas) {
            area.draw_text(name, &font(18), (MARGIN, 6))?;
            for run in dots.chunk_by(|a, b| *b == (a.0, a.1 + 1)) {
                let (row, first) = run[0];
                let corners = [(first * DOT, row * DOT), ((first + run.len() as i32) * DOT, (row + 1) * DOT)];
                area.draw(&Rectangle::new(corners, RGBColor(214, 214, 214).filled()))?;
            }
            picks.iter().try_for_each(|pick| area.draw(&Circle::new(view.pixel(pick), 2, colour(*style).filled())))?;
        }
        let [across, up] = view
            .axes
            .map(|axis| format!("{} spans {}", ["x", "y", "z"][axis], rounded(view.high[axis] - view.low[axis])));
        let text = format!(
            "The cloud is grey and the picks are coloured. Across, {across}; upwards, {up}, in the cloud's units."
        );
        footer.draw_text(&text, &font(17), (MARGIN, 4))
    }

    fn legend(&self) -> Vec<(LegendKey, &str)> {
        Vec::new()
    }

    fn data(&self) -> Table {
        let rows: Vec<_> =
            self.panels.iter().flat_map(|(name, _, picks)| picks.iter().map(move |pick| (name, pick))).collect();
        let mut table = Table::default();
        table.column("series", &rows, |(name, _)| name.to_string());
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
            table.column(name, &rows, |(_, pick)| shortest(pick[axis]));
        }
        table
    }
}

/// Most coordinates were read as an `f32`, and need only its digits.
fn shortest(value: f64) -> String {
    if f64::from(value as f32) == value { (value as f32).to_string() } else { value.to_string() }
}
