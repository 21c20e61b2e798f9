//! Markers in front of a background of pale dots.

use std::collections::BTreeSet;

use super::style::LegendKey;
use super::{Canvas, Curves, Drawn, Mark, Plot, frame};
use crate::report::table::Table;

pub struct Scatter {
    /// Its marks are not joined. They alone go into the figure's data.
    pub foreground: Curves,
    pub background: Vec<Mark>,
    pub background_label: &'static str,
}

impl Plot for Scatter {
    fn size(&self) -> (u32, u32) {
        frame::SIZE_OF_PLANE
    }

    fn draw(&self, canvas: &Canvas) -> Drawn {
        let Curves { x, y, series } = &self.foreground;
        let marks = || series.iter().flat_map(|series| &series.marks).chain(&self.background);
        let chart = frame::plane(canvas, (x, marks().map(|mark| mark.x)), (y, marks().map(|mark| mark.y)))?;
        let layers = series.iter().map(|series| (LegendKey::Marker(series.style), &series.marks));
        for (key, marks) in [(LegendKey::Backdrop, &self.background)].into_iter().chain(layers) {
            // One mark in each few pixels bounds the file's size, however many there are.
            let mut taken = BTreeSet::new();
            let pixels = marks.iter().map(|mark| frame::pixel(canvas, chart.backend_coord(&(mark.x, mark.y))));
            pixels.filter(|(x, y)| taken.insert((x / 3, y / 3))).try_for_each(|pixel| key.draw(canvas, pixel))?;
        }
        Ok(())
    }

    fn legend(&self) -> Vec<(LegendKey, &str)> {
        let background = (!self.background.is_empty()).then_some((LegendKey::Backdrop, self.background_label));
        self.foreground.legend().into_iter().chain(background).collect()
    }

    fn data(&self) -> Table {
        self.foreground.data()
    }
}
