//! The parts that a machine's keys can name: tilesim's own, and those that a program adds before it loads a machine.

use std::hash::{Hash, Hasher};
use std::sync::{LazyLock, PoisonError, RwLock};
use std::{fmt, ops::Deref, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Config;
use super::cache::prefetch::{NextLine, PrefetchSetup, Prefetcher, Stride};
use super::cache::replacement::{Fifo, Lru, Random, Replacement, ReplacementSetup, Srrip, TreePlru};
use super::memory::{Fixed, MemoryModel};
use crate::error::unknown;
use crate::program::Extension;
use crate::{Error, Result};

/// The registry of this process. A name that is added to it is a valid value of its keys from then on, in machine
/// files, `--set` and sweeps.
pub static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let registry = Registry {
        replacements: PartTable::new(),
        prefetchers: PartTable::new(),
        extensions: PartTable::new(),
        memories: PartTable::new(),
    };
    registry.add_replacement("lru", |_| Lru);
    registry.add_replacement("fifo", |_| Fifo);
    registry.add_replacement("random", Random::new);
    registry.add_replacement("tree-plru", TreePlru::new);
    registry.add_replacement("srrip", Srrip::new);
    registry.prefetchers.add("none", Box::new(|_| None));
    registry.add_prefetcher("next-line", NextLine::new);
    registry.add_prefetcher("stride", Stride::new);
    registry.add_memory("fixed", Fixed::new);
    registry.add_extension("none", Extension::default());
    registry
});

/// The type of [`REGISTRY`]: a table for each kind of part. A part takes the place of an earlier one of its name.
pub struct Registry {
    replacements: PartTable<ReplacementBuilder>,
    prefetchers: PartTable<PrefetcherBuilder>,
    extensions: PartTable<Extension>,
    memories: PartTable<MemoryBuilder>,
}

/// Makes the replacement policy of a level.
pub type ReplacementBuilder = dyn Fn(&ReplacementSetup) -> Box<dyn Replacement> + Send + Sync;
/// Makes the prefetcher of a cache, if it has one.
pub type PrefetcherBuilder = dyn Fn(&PrefetchSetup) -> Option<Box<dyn Prefetcher>> + Send + Sync;
/// Makes the model of one memory channel.
pub type MemoryBuilder = dyn Fn(&Config) -> Box<dyn MemoryModel> + Send + Sync;

impl Registry {
    /// Adds a value of `core.extension`.
    ///
    /// # Panics
    ///
    /// If it has more than four instructions, a latency outside 1 to 100, or a negative cost.
    pub fn add_extension(&self, name: &'static str, extension: Extension) {
        extension.assert_valid();
        self.extensions.add(name, Box::new(extension));
    }

    /// Adds a value of `l1.replacement` and `l2.replacement`.
    pub fn add_replacement<R: Replacement + 'static>(
        &self,
        name: &'static str,
        build: impl Fn(&ReplacementSetup) -> R + Send + Sync + 'static,
    ) {
        self.replacements.add(name, Box::new(move |setup| Box::new(build(setup))));
    }

    /// Adds a value of `l1.prefetcher` and `l2.prefetcher`.
    pub fn add_prefetcher<P: Prefetcher + 'static>(
        &self,
        name: &'static str,
        build: impl Fn(&PrefetchSetup) -> P + Send + Sync + 'static,
    ) {
        self.prefetchers.add(name, Box::new(move |setup| Some(Box::new(build(setup)))));
    }

    /// Adds a value of `memory.model`. `build` is called for each channel.
    pub fn add_memory<M: MemoryModel + 'static>(
        &self,
        name: &'static str,
        build: impl Fn(&Config) -> M + Send + Sync + 'static,
    ) {
        self.memories.add(name, Box::new(move |config| Box::new(build(config))));
    }
}

/// A kind of part that [`REGISTRY`] has a table for.
pub trait Part: 'static {
    /// All parts of the kind, in the order in which they were added.
    fn all() -> Vec<Registered<Self>>;
}

impl Part for ReplacementBuilder {
    fn all() -> Vec<Registered<Self>> {
        REGISTRY.replacements.all()
    }
}

impl Part for PrefetcherBuilder {
    fn all() -> Vec<Registered<Self>> {
        REGISTRY.prefetchers.all()
    }
}

impl Part for MemoryBuilder {
    fn all() -> Vec<Registered<Self>> {
        REGISTRY.memories.all()
    }
}

impl Part for Extension {
    fn all() -> Vec<Registered<Self>> {
        REGISTRY.extensions.all()
    }
}

struct PartTable<T: ?Sized + 'static>(RwLock<Vec<Registered<T>>>);

impl<T: ?Sized> PartTable<T> {
    fn new() -> Self {
        Self(RwLock::default())
    }

    /// A part lasts as long as the process, so that a machine's description can be copied freely.
    fn add(&self, name: &'static str, part: Box<T>) {
        let mut parts = self.0.write().unwrap_or_else(PoisonError::into_inner);
        parts.retain(|other| !other.is_called(name));
        parts.push(Registered { name, part: Box::leak(part) });
    }

    fn all(&self) -> Vec<Registered<T>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

/// The value of a key that names a part. It is read and written as its name.
pub struct Registered<T: ?Sized + 'static> {
    name: &'static str,
    part: &'static T,
}

impl<T: ?Sized> Registered<T> {
    /// As it was added.
    pub fn name(&self) -> &'static str {
        self.name
    }

    pub(super) fn part(&self) -> &'static T {
        self.part
    }

    fn is_called(&self, name: &str) -> bool {
        self.name.replace('_', "-").eq_ignore_ascii_case(&name.trim().replace('_', "-"))
    }
}

impl<T: Part + ?Sized> FromStr for Registered<T> {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let all = T::all();
        let found = all.iter().find(|part| part.is_called(name));
        found.copied().ok_or_else(|| unknown("value", name, all.iter().map(Self::name)))
    }
}

impl<'de, T: Part + ?Sized> Deserialize<'de> for Registered<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl<T: ?Sized> Serialize for Registered<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

impl<T: ?Sized> Deref for Registered<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.part
    }
}

impl<T: ?Sized> Copy for Registered<T> {}

impl<T: ?Sized> Clone for Registered<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> PartialEq for Registered<T> {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && std::ptr::addr_eq(self.part, other.part)
    }
}

impl<T: ?Sized> Hash for Registered<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.name, std::ptr::from_ref(self.part).addr()).hash(hasher);
    }
}

impl<T: ?Sized> fmt::Debug for Registered<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)
    }
}
