//! Lines with markers, or markers alone.

use plotters::prelude::*;

use super::style::{LegendKey, colour};
use super::{Axis, Canvas, Drawn, Plot, frame};
use crate::report::table::Table;

pub struct Curves {
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
}

pub struct Series {
    pub label: String,
    /// The number of its colour and marker.
    pub style: usize,
    pub marks: Vec<Mark>,
}

#[derive(Clone, Copy)]
pub struct Mark {
    pub x: f64,
    pub y: f64,
    /// A standard deviation of `y`, drawn as an error bar.
    pub spread: Option<f64>,
}

impl Series {
    /// One for each label of `marks`, in the order in which they first appear.
    pub fn gather(marks: impl IntoIterator<Item = (String, Mark)>, style: impl Fn(&str, usize) -> usize) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for (label, mark) in marks {
            match all.iter_mut().find(|series| series.label == label) {
                Some(series) => series.marks.push(mark),
                None => all.push(Self { style: style(&label, all.len()), label, marks: vec![mark] }),
            }
        }
        all
    }
}

impl Mark {
    pub fn at(x: f64, y: f64) -> Self {
        Self { x, y, spread: None }
    }

    fn ends(&self) -> [f64; 2] {
        [-1.0, 1.0].map(|sign| self.y + sign * self.spread.unwrap_or(0.0))
    }
}

impl Plot for Curves {
    fn size(&self) -> (u32, u32) {
        frame::SIZE_OF_PLANE
    }

    fn draw(&self, canvas: &Canvas) -> Drawn {
        let marks = || self.series.iter().flat_map(|series| &series.marks);
        let (xs, ys) = (marks().map(|mark| mark.x), marks().flat_map(Mark::ends));
        let mut chart = frame::plane(canvas, (&self.x, xs), (&self.y, ys))?;
        for Series { style, marks, .. } in &self.series {
            let pen = colour(*style).stroke_width(2);
            chart.draw_series(LineSeries::new(marks.iter().map(|mark| (mark.x, mark.y)), pen))?;
            let bars = marks.iter().filter(|mark| mark.spread.is_some());
            chart.draw_series(
                bars.map(|mark| ErrorBar::new_vertical(mark.x, mark.ends()[0], mark.y, mark.ends()[1], pen, 6)),
            )?;
            for mark in marks {
                LegendKey::Marker(*style).draw(canvas, frame::pixel(canvas, chart.backend_coord(&(mark.x, mark.y))))?;
            }
        }
        Ok(())
    }

    fn legend(&self) -> Vec<(LegendKey, &str)> {
        self.series.iter().map(|series| (LegendKey::Marker(series.style), series.label.as_str())).collect()
    }

    fn data(&self) -> Table {
        let rows: Vec<_> =
            self.series.iter().flat_map(|series| series.marks.iter().map(|mark| (&series.label, *mark))).collect();
        let mut table = Table::default();
        table.column("series", &rows, |(label, _)| label.to_string());
        table.column(&self.x.label, &rows, |(_, mark)| mark.x.to_string());
        table.column(&self.y.label, &rows, |(_, mark)| mark.y.to_string());
        if rows.iter().any(|(_, mark)| mark.spread.is_some()) {
            table.column("standard deviation", &rows, |(_, mark)| mark.spread.unwrap_or(0.0).to_string());
        }
        table
    }
}
