//! The `memory` keys.

use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::MOST_CYCLES;
use super::values::Values;
use crate::Result;
use crate::error::{choose, unknown};
use crate::machine::memory::dram::Standard;
use crate::machine::{MemoryBuilder, Part, Registered};
use crate::program::Cycle;

keys! {
    /// The `memory` keys.
    pub struct MemoryConfig {
        model: MemoryKind = "fixed", MemoryNames, ASSUMED, "One latency, or a DRAM standard.";
        latency_ns: f64 = 100, 0.0..=1e6, ASSUMED, "Fixed: for a line of up to 64 bytes; rounded up to whole cycles." if has_no_dram && reaches_memory;
        link_latency: Cycle = 3, 1..=MOST_CYCLES, GEM5, "From L2 to the controller and back." if reaches_memory;
        channels: usize = 16, 1..=1 << 16, ASSUMED, "Line n is on channel n % channels.";
        channel_gb_s: f64 = 8, 0.01..=1e6, ASSUMED, "Fixed: a channel's bandwidth, in GB/s." if has_no_dram;
    }
}

/// The value of `memory.model`. It is written as its name.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum MemoryKind {
    /// `fixed`, or a model that a program has added.
    Registered(Registered<MemoryBuilder>),
    /// A DRAM standard, with its name or its file.
    Dram(String, Arc<Standard>),
}

impl MemoryConfig {
    /// The standard, if the model is DRAM.
    pub fn dram(&self) -> Option<&Standard> {
        match &self.model {
            MemoryKind::Dram(_, standard) => Some(standard),
            MemoryKind::Registered(_) => None,
        }
    }

    /// The most that one channel can move, in GB/s.
    pub fn channel_peak_gb_s(&self) -> f64 {
        self.dram().map_or(self.channel_gb_s, Standard::peak_gb_s)
    }
}

impl Serialize for MemoryKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Registered(model) => model.serialize(serializer),
            Self::Dram(name, _) => name.serialize(serializer),
        }
    }
}

struct MemoryNames;

impl MemoryNames {
    fn all() -> impl Iterator<Item = &'static str> {
        let registered = MemoryBuilder::all().into_iter().map(|model| model.name());
        registered.chain(Standard::BUILT_IN.iter().map(|&(name, _)| name))
    }
}

impl Values<MemoryKind> for MemoryNames {
    fn parse(&self, text: &str) -> Result<MemoryKind> {
        if let Ok(model) = text.parse() {
            return Ok(MemoryKind::Registered(model));
        }
        let name = if is_file(text) { text.into() } else { text.to_lowercase().replace('_', "-") };
        if !is_file(text) && choose("value", &name, Standard::BUILT_IN).is_err() {
            return Err(unknown("value", text, Self::all()));
        }
        let standard = Standard::load(&name)?;
        Ok(MemoryKind::Dram(name, Arc::new(standard)))
    }

    fn describe(&self) -> String {
        Self::all().map(|name| format!("\"{name}\", ")).collect::<String>() + "or a standard's file"
    }
}

pub(super) fn is_file(name: &str) -> bool {
    name.contains(['.', '/', '\\'])
}
