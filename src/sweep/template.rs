//! Placeholders. With `"args.n" = 64` and `gpes = 4`, the arguments `{n} --threads={gpes}` become `64 --threads=4`.

use crate::Result;
use crate::error::{require, unknown};

const VARIABLE: &str = "args.";

/// Whether `key` does nothing but give a placeholder its value.
pub fn is_variable(key: &str) -> bool {
    key.starts_with(VARIABLE)
}

/// What stands for `key` between braces.
pub fn placeholder_of(key: &str) -> &str {
    key.strip_prefix(VARIABLE).unwrap_or(key)
}

/// `settings` are keys and their values. `{{` is a plain brace, and so is one that does not enclose a name.
pub fn fill(text: &str, settings: &[(&str, &str)]) -> Result<String> {
    fill_with(text, |name| Ok(settings[find(name, settings)?].1))
}

/// A value stays one word, even with spaces in it. A word that an empty value leaves empty is dropped.
pub fn fill_words(words: &[String], settings: &[(&str, &str)]) -> Result<Vec<String>> {
    let fill_word =
        |word: &String| Ok(Some(fill(word, settings)?).filter(|filled| !filled.is_empty() || word.is_empty()));
    words.iter().map(fill_word).filter_map(Result::transpose).collect()
}

/// The places in `settings` of those that `text` uses.
pub fn used_by(text: &str, settings: &[(&str, &str)]) -> Result<Vec<usize>> {
    let mut used = Vec::new();
    fill_with(text, |name| find(name, settings).map(|place| used.push(place)).map(|()| ""))?;
    Ok(used)
}

fn find(name: &str, settings: &[(&str, &str)]) -> Result<usize> {
    // The file's keys are read in the same way.
    let name = name.to_lowercase().replace('-', "_");
    let place_of = |wanted: &str| settings.iter().position(|&(key, _)| key == wanted);
    let names = settings.iter().map(|&(key, _)| placeholder_of(key));
    let place = place_of(&format!("{VARIABLE}{name}")).or(place_of(&name));
    require!(
        place.is_some() || settings.iter().any(|&(key, _)| is_variable(key)),
        "{{{name}}} has no values; give them under [axes], as in \"{VARIABLE}{name}\" = [64, 128]"
    );
    place.ok_or_else(|| unknown("placeholder", &name, names))
}

fn fill_with<'a>(mut text: &str, mut value_of: impl FnMut(&str) -> Result<&'a str>) -> Result<String> {
    let is_name = |name: &str| {
        name.starts_with(char::is_alphabetic)
            && name.chars().all(|letter| letter.is_alphanumeric() || "_-.".contains(letter))
    };
    let mut filled = String::new();
    while let Some((before, after)) = text.split_once('{') {
        let (value, rest) = match after.split_once('}').filter(|(name, _)| is_name(name)) {
            Some((name, rest)) => (value_of(name)?, rest),
            None => ("{", after.strip_prefix('{').unwrap_or(after)),
        };
        filled.extend([before, value]);
        text = rest;
    }
    Ok(filled + text)
}

#[cfg(test)]
mod tests {
    use super::fill_words;

    #[test]
    fn a_value_is_one_word_and_is_not_filled_again() {
        let settings = [("args.n", "64"), ("args.name", "a {n} b"), ("args.flag", ""), ("l1.ways", "2")];
        let words = ["{N}x{n}", "{name}", "{flag}", "", "-w{l1.ways}", "{{n}", "{1,2}", "{"].map(String::from);
        assert_eq!(fill_words(&words, &settings).unwrap(), ["64x64", "a {n} b", "", "-w2", "{n}", "{1,2}", "{"]);
    }
}
