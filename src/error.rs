//! The one error type, which also decides the exit code.

use std::{io, path::Path};

/// Why a job could not be done.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A mistake in a file, an option or a spec, which the user can correct.
    #[error("{0}")]
    Input(String),
    /// Anything else: a full disk, a kernel that deadlocks.
    #[error("{0}")]
    Failure(String),
}

/// A result whose error is tilesim's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Says where the error arose, in front of its cause.
    pub fn at(self, place: impl std::fmt::Display) -> Self {
        match self {
            Self::Input(cause) => Self::Input(format!("{place}: {cause}")),
            Self::Failure(cause) => Self::Failure(format!("{place}: {cause}")),
        }
    }

    pub(crate) fn reading(path: &Path, cause: io::Error) -> Self {
        Self::Input(format!("cannot read {}: {cause}", path.display()))
    }

    pub(crate) fn writing(path: &Path, cause: io::Error) -> Self {
        Self::Failure(format!("cannot write {}: {cause}", path.display()))
    }
}

/// An [`Error::Input`] with a formatted message.
macro_rules! mistake {
    ($($message:tt)*) => { $crate::Error::Input(format!($($message)*)) };
}

/// Returns an [`Error::Input`] unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::mistake!($($message)*));
        }
    };
}

pub(crate) use {mistake, require};

/// The error for a name that is not one of `choices`, with the nearest that is if any is close.
pub(crate) fn unknown<'a>(what: &str, name: &str, choices: impl IntoIterator<Item = &'a str>) -> Error {
    const MOST_BESIDE_A_GUESS: usize = 12;
    let (mut choices, typed): (Vec<&str>, _) = (choices.into_iter().collect(), name.trim().to_lowercase());
    let likeness = |choice: &str| strsim::normalized_damerau_levenshtein(&typed, choice) + strsim::jaro(&typed, choice);
    let close = choices.iter().rev().filter(|choice| is_close(&typed, choice));
    let advice = match (&choices[..], close.max_by(|a, b| likeness(a).total_cmp(&likeness(b)))) {
        ([], _) => "it takes none".into(),
        ([only], _) => format!("the only choice is `{only}`"),
        (_, Some(nearest)) if choices.len() > MOST_BESIDE_A_GUESS => format!("did you mean `{nearest}`?"),
        (_, Some(nearest)) => format!("did you mean `{nearest}`? The choices are {}", choices.join(", ")),
        (_, None) => {
            // For a key such as `l1.size`, those of its own table are enough.
            let table = typed.find('.').map_or("", |dot| &typed[..=dot]);
            if choices.iter().any(|choice| choice.starts_with(table)) {
                choices.retain(|choice| choice.starts_with(table));
            }
            format!("the choices are {}", choices.join(", "))
        }
    };
    mistake!("unknown {what} `{name}`; {advice}")
}

/// Whether `typed` could be a slip of the fingers for `choice`, or a part of it.
fn is_close(typed: &str, choice: &str) -> bool {
    let words = |name: &str| name.split(['.', '_', '-', ' ']).map(String::from).collect::<Vec<_>>();
    let is_like = |typed: &str, choice: &str| {
        let slips = strsim::damerau_levenshtein(typed, choice);
        slips <= 2 && 3 * slips <= typed.len().max(choice.len()) || typed.len() >= 3 && choice.starts_with(typed)
    };
    is_like(typed, choice) || words(typed).iter().all(|word| words(choice).iter().any(|other| is_like(word, other)))
}

/// Looks `name` up among named choices, in any letter case.
pub(crate) fn choose<T: Copy>(what: &str, name: &str, choices: &[(&str, T)]) -> Result<T> {
    let found = choices.iter().find(|(choice, _)| choice.eq_ignore_ascii_case(name.trim()));
    found.map(|&(_, value)| value).ok_or_else(|| unknown(what, name, choices.iter().map(|&(choice, _)| choice)))
}
