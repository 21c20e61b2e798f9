//! The macro that declares a sweep file's keys, and the tables of `docs/sweeps.md` that follow from them.

use serde::Serialize;

/// What a sweep times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WorkKind {
    #[default]
    Sampler,
    Program,
    Traces,
}

impl WorkKind {
    /// Each with the key that a file names it by.
    pub const KEYS: [(&str, Self); 3] =
        [("sampler", Self::Sampler), ("program", Self::Program), ("traces", Self::Traces)];

    pub fn plural(self) -> &'static str {
        ["samplers", "programs", "traces"][self as usize]
    }
}

/// What a key's declaration says.
pub struct KeyFacts {
    pub name: &'static str,
    /// The kinds of sweep that take it. Empty for all.
    pub kinds: &'static [WorkKind],
    pub meaning: &'static str,
}

impl KeyFacts {
    /// The kinds of sweep that take it, in words.
    pub fn scope(&self) -> String {
        let kinds: Vec<_> = self.kinds.iter().map(|kind| kind.plural()).collect();
        if kinds.is_empty() { "all".into() } else { kinds.join(", ") }
    }
}

/// Declares a struct that is read from values of the given type, with a line for each key:
///
/// ```text
/// name: Type = default, [kinds of sweep], parser, "Meaning";
/// ```
///
/// Fields that are not keys follow in a block of their own.
macro_rules! keys {
    (
        $(#[$doc:meta])*
        pub struct $name:ident($source:ty) {
            $($(#[$attribute:meta])* $key:ident: $type:ty = $default:expr, [$($kind:ident),*], $parse:expr, $meaning:literal;)*
        }
        $({ $($(#[$field_doc:meta])* $field:ident: $field_type:ty,)* })?
    ) => {
        $(#[$doc])*
        #[derive(Clone, serde::Serialize)]
        pub struct $name {
            $(#[doc = $meaning] $(#[$attribute])* pub $key: $type,)*
            $($($(#[$field_doc])* #[serde(skip)] pub $field: $field_type,)*)?
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($key: $default,)* $($($field: Default::default(),)*)? }
            }
        }

        impl $name {
            pub const KEYS: &[$crate::sweep::declare::KeyFacts] = &[$($crate::sweep::declare::KeyFacts {
                name: stringify!($key),
                kinds: &[$($crate::sweep::WorkKind::$kind),*],
                meaning: $meaning,
            }),*];

            /// Returns whether `key` is one of [`KEYS`](Self::KEYS).
            pub fn read(&mut self, key: &str, value: $source) -> $crate::Result<bool> {
                match key {
                    $(stringify!($key) => {
                        let parse: fn($source) -> $crate::Result<$type> = $parse;
                        self.$key = parse(value)?;
                    })*
                    _ => return Ok(false),
                }
                Ok(true)
            }
        }
    };
}
pub(super) use keys;

/// In Markdown.
pub fn key_table(keys: &[KeyFacts], defaults: &impl Serialize) -> String {
    let defaults = serde_json::to_value(defaults).expect("options have text for keys");
    let row = |key: &KeyFacts| {
        let default = defaults[key.name].get(0).unwrap_or(&defaults[key.name]);
        let is_set = default.is_number() || default.as_str().is_some_and(|text| !text.is_empty());
        let default = if is_set { format!("`{default}`") } else { String::new() };
        format!("| `{}` | {} | {default} | {} |\n", key.name, key.scope(), key.meaning)
    };
    format!("| Key | For | Default | Meaning |\n|---|---|---|---|\n{}", keys.iter().map(row).collect::<String>())
}
