//! The two macros that declare keys and their choices.

/// Declares a table of a machine file as a struct, with a line for each key:
///
/// ```text
/// name: Type = default, values, SOURCE, "Meaning.";
/// ```
///
/// The line is all that a key needs: the parser, the printed preset and `docs/keys.md` follow from it.
///
/// - `default` is TOML. `2 | 3` gives L1 and L2 different ones.
/// - `values` is a range, a list of choices or another [`Values`](super::values::Values), and may use earlier keys.
/// - `SOURCE` is one of [`sources`](super::sources).
/// - A key that does nothing in some modes ends with its [`conditions`](super::conditions), as in `if is_cache`.
///
/// A table within it comes after the keys, as `[name]: Type(arguments), "Meaning.";`. The struct's own arguments are
/// kept as hidden fields.
macro_rules! keys {
    ($(
        $(#[$attribute:meta])*
        pub struct $table:ident $(($($argument:ident: $argument_type:ty),*))? {
            $($(#[$key_attribute:meta])* $key:ident: $type:ty = $($default:tt)|+, $values:expr, $source:ident, $meaning:literal $(if $($condition:ident)&&+)?;)*
            $([$inner:ident]: $inner_type:ident $(($($inner_argument:expr),*))?, $inner_meaning:literal;)*
        }
    )*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize)]
        #[non_exhaustive]
        pub struct $table {
            $(#[doc = $meaning] $(#[$key_attribute])* pub $key: $type,)*
            $(#[doc = $inner_meaning] pub $inner: $inner_type,)*
            $($(#[serde(skip)] pub(crate) $argument: $argument_type,)*)?
        }

        impl $table {
            pub(in crate::machine::config) fn read(
                reader: &$crate::machine::config::keys::TableReader,
                $($($argument: $argument_type),*)?
            ) -> $crate::Result<Self> {
                $(
                    let (defaults, source) = (&[$(stringify!($default)),+], &$crate::machine::config::sources::$source);
                    let conditions: &[$crate::machine::config::conditions::Condition] = &[$($($crate::machine::config::conditions::$condition),+)?];
                    let $key: $type = reader.read(stringify!($key), defaults, $values, source, $meaning, conditions)?;
                )*
                $(
                    let inner = reader.inner(stringify!($inner), $inner_meaning);
                    let $inner = $inner_type::read(&inner, $($($inner_argument),*)?)?;
                )*
                Ok(Self { $($key,)* $($inner,)* $($($argument,)*)? })
            }
        }
    )*};
}

/// Declares the type of a key whose value is one of a few words.
macro_rules! choices {
    ($($(#[$doc:meta])* $name:ident { $($(#[$choice_doc:meta])* $choice:ident = $word:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
        #[non_exhaustive]
        pub enum $name { $($(#[$choice_doc])* #[serde(rename = $word)] $choice,)* }

        impl $name {
            pub(super) const NAMES: &[(&str, Self)] = &[$(($word, Self::$choice)),*];
        }
    )*};
}
