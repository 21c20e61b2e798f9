//! What each key means and where its default comes from, read from the comments of the first preset.

use std::sync::LazyLock;

use super::settings::PRESETS;

const TEXT: &str = PRESETS[0].1;

/// A key, as the first preset explains it.
#[derive(Debug)]
pub struct Key {
    pub name: String,
    /// As TOML.
    pub default: &'static str,
    /// The short name of the default's source.
    pub source: &'static str,
    pub meaning: &'static str,
}

/// Each line of the preset, with the key that it sets.
static LINES: LazyLock<Vec<(&str, Option<Key>)>> = LazyLock::new(|| {
    let mut table = String::new();
    let with_key = |line: &'static str| {
        if let Some((name, _)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            table = format!("{name}.");
        }
        let key = || {
            let (assignment, comment) = line.split_once("# [")?;
            let ((name, default), (source, meaning)) = (assignment.split_once(" = ")?, comment.split_once("] ")?);
            Some(Key { name: format!("{table}{name}"), default: default.trim(), source, meaning })
        };
        (line, key())
    };
    TEXT.lines().map(with_key).collect()
});

pub fn all() -> impl Iterator<Item = &'static Key> {
    LINES.iter().filter_map(|(_, key)| key.as_ref())
}

/// What the short name of a source stands for.
pub fn source_in_full(source: &str) -> &'static str {
    let entry = format!("#   [{source}]");
    TEXT.lines().find_map(|line| line.strip_prefix(&entry)).unwrap_or_default().trim()
}

/// The preset from its second line on, with the values that `changed` gives in place of the defaults.
pub fn explained(changed: impl Fn(&Key) -> Option<String>) -> String {
    let line = |(line, key): &(&str, Option<Key>)| match key.as_ref().and_then(|key| Some((changed(key)?, key))) {
        Some((value, Key { name, default, source, meaning })) => {
            let assignment = format!("{} = {value}", name.rsplit('.').next().unwrap_or_default());
            format!("{assignment:27} # {meaning} The default is {default} [{source}].")
        }
        None => line.to_string(),
    };
    LINES.iter().skip(1).map(line).collect::<Vec<_>>().join("\n")
}
