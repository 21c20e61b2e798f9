//! Numbers, sizes and words as users write them. A refusal names the nearest valid value.

use std::ops::RangeInclusive;

use crate::Result;
use crate::error::{choose, mistake, require};
use crate::machine::{Part, Registered};

/// The values that a key takes.
pub trait Values<T> {
    fn parse(&self, text: &str) -> Result<T>;

    /// What follows "takes" in the manual.
    fn describe(&self) -> String;
}

macro_rules! ranges {
    ($($type:ty: $parse:ident as $parsed:ty),*) => {$(
        impl Values<$type> for RangeInclusive<$type> {
            fn parse(&self, text: &str) -> Result<$type> {
                Ok($parse(text, *self.start() as $parsed..=*self.end() as $parsed)? as $type)
            }

            fn describe(&self) -> String {
                format!("{} to {}", self.start(), self.end())
            }
        }
    )*};
}
ranges!(usize: count as usize, u64: count as usize, f64: number as f64);

impl<T: Copy> Values<T> for &[(&str, T)] {
    fn parse(&self, text: &str) -> Result<T> {
        choose("value", &text.replace('_', "-"), self)
    }

    fn describe(&self) -> String {
        self.iter().map(|(word, _)| format!("\"{word}\"")).collect::<Vec<_>>().join(", ")
    }
}

/// A [`size`] in this range.
pub struct SizeRange(pub RangeInclusive<usize>);

impl Values<usize> for SizeRange {
    fn parse(&self, text: &str) -> Result<usize> {
        size(text, self.0.clone())
    }

    fn describe(&self) -> String {
        format!("{} bytes", self.0.describe())
    }
}

/// Those of the values that are powers of two.
pub struct PowerOfTwo<V>(pub V);

impl<V: Values<usize>> Values<usize> for PowerOfTwo<V> {
    fn parse(&self, text: &str) -> Result<usize> {
        let value = self.0.parse(text)?;
        let nearest = 1 << (value * 4 / 3).ilog2();
        require!(value == nearest, "{value} is not a power of two; the nearest valid is {nearest}");
        Ok(value)
    }

    fn describe(&self) -> String {
        format!("a power of two, {}", self.0.describe())
    }
}

/// These values or "auto", which reads as 0 until the keys that it depends on are known.
pub struct OrAuto<V>(pub V);

impl<T: Default, V: Values<T>> Values<T> for OrAuto<V> {
    fn parse(&self, text: &str) -> Result<T> {
        if is_auto(text) { Ok(T::default()) } else { self.0.parse(text) }
    }

    fn describe(&self) -> String {
        format!("\"auto\" or {}", self.0.describe())
    }
}

pub fn is_auto(text: &str) -> bool {
    text.eq_ignore_ascii_case("auto")
}

/// The names of one kind of part in the registry.
pub struct PartNames;

impl<T: Part + ?Sized> Values<Registered<T>> for PartNames {
    fn parse(&self, text: &str) -> Result<Registered<T>> {
        text.parse()
    }

    fn describe(&self) -> String {
        T::all().into_iter().map(|part| (part.name(), part)).collect::<Vec<_>>().as_slice().describe()
    }
}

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
