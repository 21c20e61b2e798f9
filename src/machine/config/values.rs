//! Numbers and sizes as users write them. A refusal names the nearest valid value.

use std::ops::RangeInclusive;

use crate::Result;
use crate::error::{mistake, require};

pub fn number(text: &str, range: RangeInclusive<f64>) -> Result<f64> {
    let value = text.replace('_', "").parse::<f64>().ok().filter(|value| !value.is_nan());
    let value = value.ok_or_else(|| mistake!("`{text}` is not a number"))?;
    let (least, most) = range.into_inner();
    require!(
        (least..=most).contains(&value),
        "{text} is outside {least} to {most}; the nearest valid is {}",
        value.clamp(least, most)
    );
    Ok(value)
}

pub fn count(text: &str, range: RangeInclusive<usize>) -> Result<usize> {
    let value = number(text, *range.start() as f64..=*range.end() as f64)?;
    require!(value.fract() == 0.0, "{text} is not a whole number; the nearest valid is {}", value.round());
    Ok(value as usize)
}

/// Bytes, with or without a unit. As usual for caches, a kB is 1,024 bytes, as a KiB is.
pub fn size(text: &str, range: RangeInclusive<usize>) -> Result<usize> {
    let not_a_size = || mistake!("`{text}` is not a size; write bytes, or a number with KiB or MiB");
    let digits = text.trim_end_matches(char::is_alphabetic);
    let unit: u32 = match text[digits.len()..].to_lowercase().as_str() {
        "" | "b" | "bytes" => 1,
        "k" | "kb" | "kib" => 1 << 10,
        "m" | "mb" | "mib" => 1 << 20,
        "g" | "gb" | "gib" => 1 << 30,
        _ => return Err(not_a_size()),
    };
    let amount = number(digits.trim(), f64::MIN..=f64::MAX).map_err(|_| not_a_size())?;
    count(&(amount * f64::from(unit)).to_string(), range).map_err(|error| error.at("in bytes"))
}
