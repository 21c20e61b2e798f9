//! Plots as SVG, each with its numbers. They need no system font.

mod axis;
mod bars;
mod curves;
mod dots;
mod frame;
mod heat;
mod picture;
mod scatter;
mod strips;
mod style;

use plotters::coord::Shift;
use plotters::prelude::*;
use serde::Serialize;

pub use axis::Axis;
pub use bars::Bars;
pub use curves::{Curves, Mark, Series};
pub use dots::{Dot, Dots};
pub use heat::Heat;
pub use picture::Picture;
pub use scatter::Scatter;
pub use strips::{Patch, Strips};
use style::{GREY, LegendKey, font};

use super::table::Table;

type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

const WIDTH: u32 = 720;
const TITLE_HEIGHT: u32 = 62;
const LEGEND_ROW: u32 = 22;
/// A generous width for a letter of a label, since the viewer chooses the font.
const LETTER: u32 = 8;

/// A finished plot.
#[derive(Serialize)]
pub struct Figure {
    /// Of its files, without the ending.
    pub name: String,
    pub title: String,
    pub svg: String,
    pub is_wide: bool,
    #[serde(skip)]
    pub data: Table,
}

/// What a figure needs in order to stand alone.
pub struct Caption {
    pub name: String,
    pub title: String,
    /// The cloud and its order, which the CSV repeats in each row. Another input, such as a program, has no order.
    pub cloud: String,
    pub order: String,
    /// The sizes and the machine.
    pub setting: String,
}

/// What goes between a figure's title and its legend.
pub trait Plot {
    fn size(&self) -> (u32, u32);
    fn draw(&self, canvas: &Canvas) -> Drawn;
    fn legend(&self) -> Vec<(LegendKey, &str)>;
    fn data(&self) -> Table;

    fn figure(&self, caption: Caption) -> Figure {
        let ((width, height), legend) = (self.size(), self.legend());
        let places = lay_out(legend.iter().map(|(_, label)| 44 + LETTER * label.chars().count() as u32), width - 40);
        let legend_height = places.last().map_or(0, |(_, y)| y + LEGEND_ROW) + 8;

        let mut svg = String::new();
        let mut draw = || {
            let canvas =
                SVGBackend::with_string(&mut svg, (width, TITLE_HEIGHT + height + legend_height)).into_drawing_area();
            canvas.fill(&WHITE)?;
            canvas.draw_text(&caption.title, &font(22), (12, 6))?;
            let origin = match caption.order.as_str() {
                "" => caption.cloud.clone(),
                order => format!("{}, {order} order", shortened(&caption.cloud, 64)),
            };
            for (line, text) in (0..).zip([origin, caption.setting.clone()].map(|text| shortened(&text, 104))) {
                canvas.draw_text(&text, &font(15).color(&GREY), (12, 29 + 15 * line))?;
            }
            let (plot, below) = canvas.margin(TITLE_HEIGHT, 0, 0, 0).split_vertically(height);
            self.draw(&plot)?;
            for ((x, y), (key, label)) in places.iter().zip(&legend) {
                let (x, y) = (40 + *x as i32, 12 + *y as i32);
                key.draw(&below, (x, y))?;
                below.draw_text(&shortened(label, 72), &font(17), (x + 18, y - 6))?;
            }
            canvas.present()
        };
        draw().expect("drawing into memory cannot fail");
        // These are SVG's defaults, and a third of a dense figure.
        let svg =
            svg.replace(r#" opacity="1""#, "").replace(r#" stroke="none""#, "").replace(r#" stroke-width="1""#, "");

        let mut data = self.data();
        let rows = vec![(); data.rows.len()];
        if caption.order.is_empty() {
            data.column("input", &rows, |()| caption.cloud.clone());
        } else {
            data.column("cloud", &rows, |()| caption.cloud.clone()).column("order", &rows, |()| caption.order.clone());
        }
        Figure { name: caption.name, title: caption.title, svg, is_wide: width > WIDTH, data }
    }
}

/// Where each of several things goes, if they follow each other in rows of `room` pixels.
fn lay_out(widths: impl Iterator<Item = u32>, room: u32) -> Vec<(u32, u32)> {
    let (mut x, mut y) = (0, 0);
    let place = |width| {
        if x > 0 && x + width > room {
            (x, y) = (0, y + LEGEND_ROW);
        }
        x += width;
        (x - width, y)
    };
    widths.map(place).collect()
}

/// The end of a text that is too long for one line, less the control characters that XML forbids.
fn shortened(text: &str, most_letters: usize) -> String {
    let cut = text.chars().count().saturating_sub(most_letters);
    (cut > 0).then_some('…').into_iter().chain(text.chars().skip(cut).filter(|letter| !letter.is_control())).collect()
}
