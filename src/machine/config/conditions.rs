//! When a key has an effect. A key's line names its conditions, as in `"Meaning." if is_cache;`.

use super::{CacheConfig, Config, CoreModel, Mapping};
use crate::program::Mode;

/// Takes the machine and the key's own level, and gives the setting that is in the way, if any.
pub type Condition = fn(&Config, &CacheConfig) -> Result<(), String>;

pub fn is_simple(config: &Config, _: &CacheConfig) -> Result<(), String> {
    unless(config.core.model != CoreModel::Simple, "core.model is pipelined")
}

pub fn is_pipelined(config: &Config, _: &CacheConfig) -> Result<(), String> {
    unless(config.core.model != CoreModel::Pipelined, "core.model is simple")
}

pub fn is_cache(_: &Config, cache: &CacheConfig) -> Result<(), String> {
    unless(!cache.mode.is_cache(), mode_of(cache))
}

pub fn is_coherent(config: &Config, _: &CacheConfig) -> Result<(), String> {
    unless(config.l1.mode != Mode::Coherent, mode_of(&config.l1))
}

pub fn has_banks(_: &Config, cache: &CacheConfig) -> Result<(), String> {
    unless(!cache.mode.has_banks(), mode_of(cache))
}

/// Without banks, the xor mapping still chooses a port by the number of sets.
pub fn has_shape(config: &Config, cache: &CacheConfig) -> Result<(), String> {
    if cache.mapping == Mapping::Xor { Ok(()) } else { has_banks(config, cache) }
}

pub fn has_tags(_: &Config, cache: &CacheConfig) -> Result<(), String> {
    unless(cache.mode == Mode::Scratchpad && cache.mapping != Mapping::Xor, mode_of(cache))
}

pub fn has_crossbar(_: &Config, cache: &CacheConfig) -> Result<(), String> {
    unless(cache.mode.is_divided(), mode_of(cache))
}

pub fn has_prefetcher(_: &Config, cache: &CacheConfig) -> Result<(), String> {
    unless(cache.prefetcher.name() == "none", format!("{}.prefetcher is none", cache.level.name))
}

/// A policy that a program has added may use the seed too.
pub fn draws_victims(config: &Config, _: &CacheConfig) -> Result<(), String> {
    let draws = |cache: &CacheConfig| {
        cache.mode.is_cache() && !["lru", "fifo", "tree-plru", "srrip"].contains(&cache.replacement.name())
    };
    unless(!draws(&config.l1) && !draws(&config.l2), "no cache's replacement is random")
}

pub fn has_no_dram(config: &Config, _: &CacheConfig) -> Result<(), String> {
    unless(config.memory.dram().is_some(), "memory.model is a DRAM standard")
}

pub fn reaches_memory(config: &Config, _: &CacheConfig) -> Result<(), String> {
    [&config.l1, &config.l2].into_iter().try_for_each(|cache| unless(cache.mode == Mode::Perfect, mode_of(cache)))
}

fn mode_of(cache: &CacheConfig) -> String {
    format!("{}.mode is {}", cache.level.name, cache.mode)
}

fn unless(is_in_the_way: bool, setting: impl Into<String>) -> Result<(), String> {
    if is_in_the_way { Err(setting.into()) } else { Ok(()) }
}
