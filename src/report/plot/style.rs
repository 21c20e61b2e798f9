//! Colours and markers. A series differs from its neighbours in both, so it survives colour blindness and grey print.

use plotters::prelude::*;

use super::{Canvas, Drawn};

pub const GREY: RGBColor = RGBColor(90, 90, 90);
pub const PALE: RGBColor = RGBColor(190, 190, 190);
pub const GRID: RGBColor = RGBColor(228, 228, 228);

/// The palette of Okabe and Ito, with grey for their black and their pale yellow last, and then a brown and a pale grey.
const COLOURS: [RGBColor; 10] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(213, 94, 0),
    RGBColor(204, 121, 167),
    RGBColor(70, 70, 70),
    RGBColor(86, 180, 233),
    RGBColor(222, 210, 48),
    RGBColor(140, 86, 75),
    PALE,
];

const OUTLINES: [&[(i32, i32)]; 5] = [
    &[(-5, -2), (-2, -5), (2, -5), (5, -2), (5, 2), (2, 5), (-2, 5), (-5, 2)],
    &[(-4, -4), (4, -4), (4, 4), (-4, 4)],
    &[(0, -6), (6, 4), (-6, 4)],
    &[(0, -6), (6, 0), (0, 6), (-6, 0)],
    &[(0, 6), (6, -4), (-6, -4)],
];

pub fn font(size: u32) -> TextStyle<'static> {
    ("sans-serif", size).into()
}

pub fn colour(style: usize) -> RGBColor {
    COLOURS[style % COLOURS.len()]
}

/// What stands for a series, by its number.
#[derive(Clone, Copy)]
pub enum LegendKey {
    Marker(usize),
    Swatch(usize),
    /// A small pale dot.
    Backdrop,
}

impl LegendKey {
    pub fn draw(self, canvas: &Canvas, (x, y): (i32, i32)) -> Drawn {
        let (style, outline) = match self {
            Self::Marker(style) => (style, OUTLINES[style % OUTLINES.len()]),
            Self::Swatch(style) => (style, &[(-9, -6), (9, -6), (9, 6), (-9, 6)][..]),
            Self::Backdrop => return canvas.draw(&Circle::new((x, y), 3, PALE.filled())),
        };
        canvas.draw(&Polygon::new(outline.iter().map(|(dx, dy)| (x + dx, y + dy)).collect::<Vec<_>>(), colour(style)))
    }
}
