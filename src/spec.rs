//! The `name:key=value,key=value` notation for samplers, groupers, orders and generated rooms.

use std::{fmt::Display, ops::RangeInclusive, path::Path, str::FromStr};

use crate::Result;
use crate::error::{choose, mistake, require, unknown};

/// The parameters of a spec. Each is read once, and one that nobody reads is an error.
#[derive(Debug)]
pub struct Spec {
    name: String,
    unread: Vec<(String, String)>,
    known: Vec<String>,
    resolved: Vec<String>,
}

impl Spec {
    /// Builds a value from `text`, and returns it with the spec spelled out in full.
    pub(crate) fn read<T>(text: &str, build: impl FnOnce(&mut Spec) -> Result<T>) -> Result<(T, String)> {
        let read = || {
            let mut spec = Self::split(text)?;
            let value = build(&mut spec)?;
            if let Some((key, _)) = spec.unread.first() {
                return Err(unknown("parameter", key, spec.known.iter().map(String::as_str)));
            }
            let colon = if spec.resolved.is_empty() { "" } else { ":" };
            Ok((value, format!("{}{colon}{}", spec.name, spec.resolved.join(","))))
        };
        read().map_err(|error| error.at(format_args!("`{text}`")))
    }

    fn split(text: &str) -> Result<Self> {
        let (name, parameters) = Self::name_and_parameters(text);
        let name = if is_path(name) { name.into() } else { name.to_lowercase() };
        let parameters = parameters.to_lowercase();
        let mut unread: Vec<(String, String)> = Vec::new();
        for parameter in parameters.split(',').map(str::trim).filter(|parameter| !parameter.is_empty()) {
            let (key, value) = parameter.split_once('=').ok_or_else(|| mistake!("write `{parameter}` as key=value"))?;
            require!(unread.iter().all(|(other, _)| other != key.trim()), "`{}` is given twice", key.trim());
            unread.push((key.trim().into(), value.trim().into()));
        }
        Ok(Self { name, unread, known: Vec::new(), resolved: Vec::new() })
    }

    /// Cuts `text` at its colon. A path may have colons of its own, as after a Windows drive, but none in its last part.
    pub(crate) fn name_and_parameters(text: &str) -> (&str, &str) {
        let ends_name = |&(colon, _): &(usize, _)| {
            let key = text[colon + 1..].split('=').next().unwrap_or_default();
            !key.contains(['/', '\\'])
        };
        match text.match_indices(':').find(ends_name) {
            Some((colon, _)) => (text[..colon].trim(), &text[colon + 1..]),
            None => (text.trim(), ""),
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// The name, if it is a file's.
    pub(crate) fn path(&self) -> Option<&Path> {
        is_path(&self.name).then(|| Path::new(&self.name))
    }

    /// A number within `range`, or `default` where the spec leaves it out.
    pub fn number<T>(&mut self, key: &str, default: T, range: RangeInclusive<T>) -> Result<T>
    where
        T: FromStr + Display + PartialOrd,
    {
        let value = match self.take(key) {
            None => default,
            Some(text) => text.parse().ok().filter(|value| range.contains(value)).ok_or_else(|| {
                let kind = if "0.5".parse::<T>().is_ok() { "number" } else { "whole number" };
                mistake!("{key} must be a {kind} from {} to {}, not `{text}`", range.start(), range.end())
            })?,
        };
        self.resolved.push(format!("{key}={value}"));
        Ok(value)
    }

    /// One of `choices` by name, or the one named `default` where the spec leaves it out.
    pub fn choice<T: Copy>(&mut self, key: &str, default: &str, choices: &[(&str, T)]) -> Result<T> {
        let name = self.take(key).unwrap_or_else(|| default.into());
        self.resolved.push(format!("{key}={name}"));
        choose(key, &name, choices)
    }

    /// `true` or `false`. It is false where the spec leaves it out, and then stays out of the full spelling.
    pub fn flag(&mut self, key: &str) -> Result<bool> {
        Ok(self.gives(key) && self.choice(key, "false", &[("true", true), ("false", false)])?)
    }

    /// Whether the spec gives `key`. Ask first, to keep a rare parameter's default out of the full spelling.
    pub fn gives(&mut self, key: &str) -> bool {
        if !self.known.iter().any(|known| known == key) {
            self.known.push(key.into());
        }
        self.unread.iter().any(|(name, _)| name == key)
    }

    fn take(&mut self, key: &str) -> Option<String> {
        self.gives(key);
        let place = self.unread.iter().position(|(name, _)| name == key)?;
        Some(self.unread.remove(place).1)
    }
}

fn is_path(name: &str) -> bool {
    name.contains(['.', '/', '\\'])
}
