//! A heat map of counts, in rows.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::style::{LegendKey, font};
use super::{Canvas, Drawn, Plot, WIDTH};
use crate::report::numbers::count;
use crate::report::table::Table;

const LEFT: i32 = 90;
const TOP: i32 = 22;
const SCALE_HEIGHT: i32 = 64;
/// In either direction. Beyond it, a cell shows the largest of several counts.
const MOST_CELLS: usize = 64;

pub struct Heat {
    /// What a row, a column and a count are.
    pub row: &'static str,
    pub column: &'static str,
    pub quantity: &'static str,
    pub columns: usize,
    /// Row by row.
    pub counts: Vec<u64>,
}

impl Heat {
    fn rows(&self) -> usize {
        self.counts.len().div_ceil(self.columns)
    }

    /// How many rows and columns go to a cell.
    fn grain(&self) -> [usize; 2] {
        [self.rows(), self.columns].map(|length| length.div_ceil(MOST_CELLS))
    }

    fn cell_size(&self) -> (i32, i32) {
        let [down, across] = self.grain();
        let (rows, columns) = (self.rows().div_ceil(down) as i32, self.columns.div_ceil(across) as i32);
        (((WIDTH as i32 - LEFT - 20) / columns).min(80), (400 / rows).min(32))
    }
}

/// From pale to dark in one hue, so that it reads in any colour vision.
fn shade(share: f64) -> RGBColor {
    let mix = |pale: f64, dark: f64| (pale + (dark - pale) * share) as u8;
    RGBColor(mix(240.0, 0.0), mix(246.0, 60.0), mix(252.0, 120.0))
}

impl Plot for Heat {
    fn size(&self) -> (u32, u32) {
        (WIDTH, (TOP + self.rows().div_ceil(self.grain()[0]) as i32 * self.cell_size().1 + SCALE_HEIGHT) as u32)
    }

    fn draw(&self, canvas: &Canvas) -> Drawn {
        let ([down, across], (width, height)) = (self.grain(), self.cell_size());
        let most = self.counts.iter().copied().max().unwrap_or(0);
        let label = |h, v| font(15).pos(Pos::new(h, v));
        for (y, rows) in (0..).zip(self.counts.chunks(down * self.columns)) {
            for (x, first) in (0..).zip((0..self.columns).step_by(across)) {
                let cell = rows.chunks(self.columns).flat_map(|row| row.iter().skip(first).take(across)).max();
                let (left, top) = (LEFT + x * width, TOP + y * height);
                let colour = shade(*cell.unwrap_or(&0) as f64 / most.max(1) as f64);
                canvas.draw(&Rectangle::new([(left, top), (left + width - 1, top + height - 1)], colour.filled()))?;
                if y == 0 && x % (1 + 30 / width) == 0 {
                    canvas.draw_text(
                        &first.to_string(),
                        &label(HPos::Center, VPos::Bottom),
                        (left + width / 2, top - 4),
                    )?;
                }
                if x == 0 && y % (1 + 16 / height) == 0 {
                    let name = format!("{} {}", self.row, y as usize * down);
                    canvas.draw_text(&name, &label(HPos::Right, VPos::Center), (left - 8, top + height / 2))?;
                }
            }
        }
        canvas.draw_text(self.column, &label(HPos::Right, VPos::Bottom), (LEFT - 8, TOP - 4))?;

        let top = self.size().1 as i32 - SCALE_HEIGHT + 20;
        for step in 0..=20 {
            let corners = [(LEFT + 12 * step, top), (LEFT + 12 * step + 12, top + 14)];
            canvas.draw(&Rectangle::new(corners, shade(f64::from(step) / 20.0).filled()))?;
        }
        canvas.draw_text("0", &label(HPos::Right, VPos::Center), (LEFT - 8, top + 7))?;
        canvas.draw_text(
            &format!("{} {}", count(most), self.quantity),
            &label(HPos::Left, VPos::Center),
            (LEFT + 260, top + 7),
        )
    }

    fn legend(&self) -> Vec<(LegendKey, &str)> {
        Vec::new()
    }

    fn data(&self) -> Table {
        let (mut table, cells): (_, Vec<_>) = (Table::default(), self.counts.iter().enumerate().collect());
        table.column(self.row, &cells, |(place, _)| (place / self.columns).to_string());
        table.column(self.column, &cells, |(place, _)| (place % self.columns).to_string());
        table.column(self.quantity, &cells, |(_, count)| count.to_string());
        table
    }
}
