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

/// The error for a name that is not one of `choices`, with the nearest that is.
pub(crate) fn unknown<'a>(what: &str, name: &str, choices: impl IntoIterator<Item = &'a str>) -> Error {
    const MOST_TO_LIST: usize = 12;
    let choices: Vec<&str> = choices.into_iter().collect();
    let likeness = |choice: &str| strsim::normalized_damerau_levenshtein(name, choice) + strsim::jaro(name, choice);
    match choices.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        None => mistake!("unknown {what} `{name}`; it takes none"),
        Some(only) if choices.len() == 1 => mistake!("unknown {what} `{name}`; the only choice is `{only}`"),
        Some(nearest) if choices.len() > MOST_TO_LIST => mistake!("unknown {what} `{name}`; did you mean `{nearest}`?"),
        Some(nearest) => {
            mistake!("unknown {what} `{name}`; did you mean `{nearest}`? The choices are {}", choices.join(", "))
        }
    }
}

/// Looks `name` up among named choices, in any letter case.
pub(crate) fn choose<T: Copy>(what: &str, name: &str, choices: &[(&str, T)]) -> Result<T> {
    let found = choices.iter().find(|(choice, _)| choice.eq_ignore_ascii_case(name.trim()));
    found.map(|&(_, value)| value).ok_or_else(|| unknown(what, name, choices.iter().map(|&(choice, _)| choice)))
}
