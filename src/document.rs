//! A machine or sweep file as a flat list of keys, each with its values as text and its line.

use std::str::FromStr;

use toml::de::{DeTable, DeValue};

use crate::Result;
use crate::error::{mistake, require};

const MOST_KEYS: usize = 1000;

/// One `key = value` or `key = [values]`.
#[derive(Clone, Debug)]
pub struct Entry {
    /// With the names of its tables in front, as in `axes.l1.ways`.
    pub key: String,
    pub values: Vec<String>,
    pub is_list: bool,
    /// The file and the line.
    pub place: String,
}

impl Entry {
    /// Reads each value through `parse`, whose error gets the place and the key.
    pub fn each<T>(&self, mut parse: impl FnMut(&str) -> Result<T>) -> Result<Vec<T>> {
        self.values.iter().map(|value| parse(value).map_err(|error| error.at(&self.key).at(&self.place))).collect()
    }

    /// As [`each`](Self::each), for a key that takes no list.
    pub fn one<T>(&self, parse: impl FnMut(&str) -> Result<T>) -> Result<T> {
        require!(!self.is_list, "{}: {} takes one number or word, not a list", self.place, self.key);
        Ok(self.each(parse)?.remove(0))
    }
}

pub fn whole<T: FromStr>(text: &str) -> Result<T> {
    text.trim().parse().map_err(|_| mistake!("`{text}` is not a whole number of 0 or more"))
}

pub fn at_least_one(text: &str) -> Result<usize> {
    whole(text).ok().filter(|&count| count > 0).ok_or_else(|| mistake!("`{text}` is not a whole number of 1 or more"))
}

/// `name` is what errors call the text.
pub fn entries(text: &str, name: &str) -> Result<Vec<Entry>> {
    let place =
        |offset: usize| format!("{name}, line {}", 1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count());
    let table = DeTable::parse(text).map_err(|error| {
        let hint = match error.message() {
            message if message.contains("number") || message.contains("quoted") => {
                " (a word, or a size with a unit, needs quotes: \"4KiB\")"
            }
            message if message.contains("escape") || message.contains("unicode") => {
                " (a path with backslashes needs 'single' quotes)"
            }
            _ => "",
        };
        mistake!("{}: not valid TOML: {}{hint}", place(error.span().map_or(0, |span| span.start)), error.message())
    })?;
    let mut entries = Vec::new();
    flatten(table.get_ref(), "", &place, &mut entries)?;
    Ok(entries)
}

fn flatten(table: &DeTable, prefix: &str, place: &dyn Fn(usize) -> String, entries: &mut Vec<Entry>) -> Result<()> {
    for (name, value) in table {
        let key = format!("{prefix}{}", name.get_ref().trim().to_lowercase().replace('-', "_"));
        let here = place(name.span().start);
        require!(entries.len() < MOST_KEYS, "{here}: a file has far fewer keys than this");
        let values: Option<Vec<String>> = match value.get_ref() {
            DeValue::Table(inner) => {
                flatten(inner, &format!("{key}."), place, entries)?;
                continue;
            }
            DeValue::Array(items) => items.iter().map(|item| text_of(item.get_ref())).collect(),
            single => text_of(single).map(|text| vec![text]),
        };
        let values = values.ok_or_else(|| mistake!("{here}: the values of {key} must be numbers or text"))?;
        require!(entries.iter().all(|entry| entry.key != key), "{here}: {key} is set twice");
        entries.push(Entry { key, values, is_list: value.get_ref().is_array(), place: here });
    }
    Ok(())
}

fn text_of(value: &DeValue) -> Option<String> {
    match value {
        DeValue::String(text) => Some(text.trim().into()),
        DeValue::Integer(number) => Some(i128::from_str_radix(number.as_str(), number.radix()).ok()?.to_string()),
        DeValue::Float(number) => Some(number.as_str().into()),
        DeValue::Boolean(flag) => Some(flag.to_string()),
        _ => None,
    }
}
