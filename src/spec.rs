//! The `name:key=value,key=value` notation for samplers, groupers, orders and generated rooms.

use std::{fmt::Display, ops::RangeInclusive, str::FromStr};

use crate::Result;
use crate::error::{choose, mistake, require, unknown};

/// The parameters of a spec. Each is read once, and one that nobody reads is an error.
#[derive(Debug)]
pub struct Spec {
    name: String,
    unread: Vec<(String, String)>,
    known: Vec<&'static str>,
    resolved: Vec<String>,
}

impl Spec {
    /// Builds a value from `text`, and returns it with the spec spelled out in full.
    pub(crate) fn read<T>(text: &str, build: impl FnOnce(&mut Spec) -> Result<T>) -> Result<(T, String)> {
        let read = || {
            let mut spec = Self::split(text)?;
            let value = build(&mut spec)?;
            if let Some((key, _)) = spec.unread.first() {
                return Err(unknown("parameter", key, spec.known));
            }
            let colon = if spec.resolved.is_empty() { "" } else { ":" };
            Ok((value, format!("{}{colon}{}", spec.name, spec.resolved.join(","))))
        };
        read().map_err(|error| error.at(format_args!("`{text}`")))
    }

    fn split(text: &str) -> Result<Self> {
        let text = text.to_lowercase();
        let (name, parameters) = text.split_once(':').unwrap_or((&text, ""));
        let mut unread: Vec<(String, String)> = Vec::new();
        for parameter in parameters.split(',').map(str::trim).filter(|parameter| !parameter.is_empty()) {
            let (key, value) = parameter.split_once('=').ok_or_else(|| mistake!("write `{parameter}` as key=value"))?;
            require!(unread.iter().all(|(other, _)| other != key.trim()), "`{}` is given twice", key.trim());
            unread.push((key.trim().into(), value.trim().into()));
        }
        Ok(Self { name: name.trim().into(), unread, known: Vec::new(), resolved: Vec::new() })
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// A number within `range`, or `default` where the spec leaves it out.
    pub fn number<T>(&mut self, key: &'static str, default: T, range: RangeInclusive<T>) -> Result<T>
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
    pub fn choice<T: Copy>(&mut self, key: &'static str, default: &str, choices: &[(&str, T)]) -> Result<T> {
        let name = self.take(key).unwrap_or_else(|| default.into());
        self.resolved.push(format!("{key}={name}"));
        choose(key, &name, choices)
    }

    /// `true` or `false`. It is false where the spec leaves it out, and then stays out of the full spelling.
    pub fn flag(&mut self, key: &'static str) -> Result<bool> {
        Ok(self.gives(key) && self.choice(key, "false", &[("true", true), ("false", false)])?)
    }

    /// Whether the spec gives `key`. Ask first, to keep a rare parameter's default out of the full spelling.
    pub fn gives(&mut self, key: &'static str) -> bool {
        if !self.known.contains(&key) {
            self.known.push(key);
        }
        self.unread.iter().any(|(name, _)| name == key)
    }

    fn take(&mut self, key: &'static str) -> Option<String> {
        self.gives(key);
        let place = self.unread.iter().position(|(name, _)| name == key)?;
        Some(self.unread.remove(place).1)
    }
}
