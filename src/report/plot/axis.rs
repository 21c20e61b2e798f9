//! Axes whose ends and ticks are round numbers.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

use crate::report::numbers::{count, rounded};

/// A quantity with its unit, and how it is laid out.
#[derive(Clone)]
pub struct Axis {
    pub label: String,
    scale: Scale,
}

#[derive(Clone, Copy, PartialEq)]
enum Scale {
    FromZero,
    Fitted,
    Decades,
    Doublings,
}

/// An axis, fitted to its values.
pub struct FittedAxis {
    ticks: Vec<f64>,
    is_log: bool,
    /// Room beyond the end ticks, as a share of the length, so that markers there are whole.
    padding: f64,
}

impl Axis {
    pub fn from_zero(label: &str) -> Self {
        Self { label: label.into(), scale: Scale::FromZero }
    }

    pub fn fitted(label: &str) -> Self {
        Self { label: label.into(), scale: Scale::Fitted }
    }

    pub fn log(label: &str) -> Self {
        Self { label: label.into(), scale: Scale::Decades }
    }

    pub fn log2(label: &str) -> Self {
        Self { label: label.into(), scale: Scale::Doublings }
    }

    pub(super) fn span(&self, values: impl Iterator<Item = f64>) -> FittedAxis {
        let is_log = matches!(self.scale, Scale::Decades | Scale::Doublings);
        let values: Vec<f64> = values.filter(|&value| value.is_finite() && (value > 0.0 || !is_log)).collect();
        let [low, high] = [f64::min, f64::max].map(|pick| values.iter().copied().reduce(pick).unwrap_or(1.0));
        let ticks = match self.scale {
            Scale::FromZero => even_ticks(0.0, high),
            Scale::Fitted => even_ticks(low, high),
            Scale::Decades if high / low < 100.0 => log_ticks(low, high, 10.0, &[1.0, 2.0, 5.0]),
            Scale::Decades => log_ticks(low, high, 10.0, &[1.0]),
            Scale::Doublings => log_ticks(low, high, if high / low > 4096.0 { 4.0 } else { 2.0 }, &[1.0]),
        };
        FittedAxis { ticks, is_log, padding: if self.scale == Scale::FromZero { 0.0 } else { 0.03 } }
    }
}

/// Absorbs rounding, so that a value on a tick does not ask for the next one.
const SLACK: f64 = 1e-9;

fn even_ticks(low: f64, high: f64) -> Vec<f64> {
    let length = if high > low { high - low } else { 1.0 };
    let step = log_ticks(length / 7.0, length / 7.0, 10.0, &[1.0, 2.0, 5.0])[1];
    let first = (low / step + SLACK).floor() as i64;
    (first..=((high / step - SLACK).ceil() as i64).max(first + 1)).map(|tick| tick as f64 * step).collect()
}

/// At least two, from one at or below `low` to one at or above `high`.
fn log_ticks(low: f64, high: f64, base: f64, steps: &[f64]) -> Vec<f64> {
    let powers = low.log(base).floor() as i32 - 1..=high.log(base).ceil() as i32 + 1;
    let ticks: Vec<f64> = powers.flat_map(|power| steps.iter().map(move |step| step * base.powi(power))).collect();
    let first = ticks.partition_point(|&tick| tick <= low * (1.0 + SLACK)) - 1;
    let last = ticks.partition_point(|&tick| tick < high * (1.0 - SLACK));
    ticks[first..=last.max(first + 1)].to_vec()
}

impl Ranged for FittedAxis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, &value: &f64, (from, to): (i32, i32)) -> i32 {
        let Range { start, end } = self.range();
        let [value, start, end] =
            [value.clamp(start, end), start, end].map(|value| if self.is_log { value.ln() } else { value });
        let share = self.padding + (value - start) / (end - start) * (1.0 - 2.0 * self.padding);
        from + (share * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        self.ticks.clone()
    }

    fn range(&self) -> Range<f64> {
        self.ticks[0]..self.ticks[self.ticks.len() - 1]
    }
}

impl ValueFormatter<f64> for FittedAxis {
    fn format(&value: &f64) -> String {
        match value.abs() {
            size if size >= 1e7 || size > 0.0 && size < 1e-5 => format!("{:e}", value as f32),
            _ if value >= 1000.0 && value.fract() == 0.0 => count(value as u64),
            0.0 => rounded(0.0),
            _ => (value as f32).to_string(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_enclose_the_values() {
        let labels = |axis: Axis, values: &[f64]| {
            axis.span(values.iter().copied()).ticks.iter().map(FittedAxis::format).collect::<Vec<_>>()
        };
        assert_eq!(labels(Axis::from_zero(""), &[0.3, 100.0]), ["0", "20", "40", "60", "80", "100"]);
        assert_eq!(labels(Axis::log(""), &[0.03, 0.0, 900.0]), ["0.01", "0.1", "1", "10", "100", "1,000"]);
        assert_eq!(labels(Axis::log2(""), &[1024.0, 3000.0]), ["1,024", "2,048", "4,096"]);
        assert_eq!(labels(Axis::log(""), &[]), ["1", "2"]);
        assert_eq!(labels(Axis::fitted(""), &[0.71, 0.93]), ["0.7", "0.75", "0.8", "0.85", "0.9", "0.95"]);
    }
}
