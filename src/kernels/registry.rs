//! Finds samplers and groupers by their specs.

use std::{fmt, ops::Deref, sync::Arc};

use super::groupers::{Ball, Fpc, KMeans, Knn};
use super::samplers::{Fps, Npdu, PrunedFps, Random, Stride, Voxel};
use super::{Grouper, Level, Sampler, Stage};
use crate::cloud::MOST_POINTS;
use crate::error::{require, unknown};
use crate::{Result, Spec};

/// A sampler or grouper, which displays as its spec in full.
pub struct Named<T: ?Sized> {
    spec: String,
    inner: Arc<T>,
}

type Builder<T> = Box<dyn Fn(&mut Spec) -> Result<Arc<T>> + Send + Sync>;

/// The samplers and groupers that specs can name. The default one has those of tilesim, and takes more.
pub struct Registry {
    samplers: Vec<(&'static str, Builder<dyn Sampler>)>,
    groupers: Vec<(&'static str, Builder<dyn Grouper>)>,
}

impl Default for Registry {
    fn default() -> Self {
        let sectors = |spec: &mut Spec| spec.number("m", 32, 1..=MOST_POINTS);
        let k = |spec: &mut Spec, default| spec.number("k", default, 1..=2 * MOST_POINTS);
        let npdu = move |spec: &mut Spec, sectors, window| {
            let window = k(spec, window)?;
            let has_tree = spec.gives("argmax") && spec.choice("argmax", "scan", &[("scan", false), ("tree", true)])?;
            Ok(Npdu { sectors, window, has_tree, primes: spec.flag("prime")? })
        };
        Self { samplers: Vec::new(), groupers: Vec::new() }
            .with_sampler("fps", |_| Ok(Fps { sectors: 1 }))
            .with_sampler("afps", move |spec| Ok(Fps { sectors: sectors(spec)? }))
            .with_sampler("npdu", move |spec| npdu(spec, 1, 8))
            .with_sampler("npdu-afps", move |spec| sectors(spec).and_then(|sectors| npdu(spec, sectors, 16)))
            .with_sampler("random", |_| Ok(Random))
            .with_sampler("stride", |_| Ok(Stride))
            .with_sampler("voxel", |spec| Ok(Voxel { grid: spec.number("grid", 40, 1..=512)? }))
            .with_sampler("pruned-fps", |spec| Ok(PrunedFps { sorts: spec.flag("sort")? }))
            .with_grouper("fpc", move |spec| Ok(Fpc { patch_size: k(spec, 64)? }))
            .with_grouper("knn", move |spec| Ok(Knn { patch_size: k(spec, 64)? }))
            .with_grouper("ball", move |spec| {
                Ok(Ball { radius: spec.number("r", 0.2, 0.0..=1e9)?, patch_size: k(spec, 64)? })
            })
            .with_grouper("kmeans", move |spec| {
                let patch_size = k(spec, 64)?;
                let iterations = if spec.gives("iterations") { spec.number("iterations", 0, 0..=1000)? } else { 5 };
                Ok(KMeans { patch_size, iterations })
            })
    }
}

impl Registry {
    /// Adds a sampler under `name`, in lower case. `build` reads its parameters, each of which has a default.
    pub fn with_sampler<S: Sampler + 'static>(
        mut self,
        name: &'static str,
        build: impl Fn(&mut Spec) -> Result<S> + Send + Sync + 'static,
    ) -> Self {
        self.samplers.retain(|(other, _)| *other != name);
        self.samplers.push((name, Box::new(move |spec| Ok(Arc::new(build(spec)?)))));
        self
    }

    /// Adds a grouper, as [`with_sampler`](Self::with_sampler) adds a sampler.
    pub fn with_grouper<G: Grouper + 'static>(
        mut self,
        name: &'static str,
        build: impl Fn(&mut Spec) -> Result<G> + Send + Sync + 'static,
    ) -> Self {
        self.groupers.retain(|(other, _)| *other != name);
        self.groupers.push((name, Box::new(move |spec| Ok(Arc::new(build(spec)?)))));
        self
    }

    /// The sampler that a spec such as `afps:m=32` names.
    pub fn sampler(&self, spec: &str) -> Result<Named<dyn Sampler>> {
        build("sampler", &self.samplers, spec)
    }

    /// The grouper that a spec such as `fpc:k=64` names.
    pub fn grouper(&self, spec: &str) -> Result<Named<dyn Grouper>> {
        build("grouper", &self.groupers, spec)
    }

    /// A level for each of `samples`, of which there is at least one. `groups` has no spec, one for all, or one each.
    pub(crate) fn stage(&self, sampler: &str, samples: &[usize], groups: &[String]) -> Result<Stage> {
        let levels = samples.len();
        require!(
            groups.len() <= 1 || groups.len() == levels,
            "give --group once, or once for each of the {levels} levels of --samples"
        );
        require!(!samples.contains(&0), "each level needs at least 1 sample; write 1000 without a comma");
        let level = |(number, &samples): (usize, _)| {
            let spec = groups.get(number).or(groups.first());
            Ok(Level { samples, grouper: spec.map(|spec| self.grouper(spec)).transpose()? })
        };
        let mut deeper: Vec<Level> = samples.iter().enumerate().map(level).collect::<Result<_>>()?;
        let Level { samples, grouper } = deeper.remove(0);
        Ok(Stage { grouper, deeper, ..Stage::new(self.sampler(sampler)?, samples) })
    }

    /// The samplers' names, in the order in which they were added.
    pub fn sampler_names(&self) -> impl Iterator<Item = &'static str> {
        self.samplers.iter().map(|&(name, _)| name)
    }
}

fn build<T: ?Sized>(what: &str, builders: &[(&'static str, Builder<T>)], text: &str) -> Result<Named<T>> {
    let (inner, spec) = Spec::read(text, |spec| match builders.iter().find(|(name, _)| *name == spec.name()) {
        Some((_, build)) => build(spec),
        None => Err(unknown(what, spec.name(), builders.iter().map(|&(name, _)| name))),
    })?;
    Ok(Named { spec, inner })
}

impl<T: ?Sized> Clone for Named<T> {
    fn clone(&self) -> Self {
        Self { spec: self.spec.clone(), inner: self.inner.clone() }
    }
}

impl<T: ?Sized> Deref for Named<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.inner
    }
}

impl<T: ?Sized> fmt::Display for Named<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.spec)
    }
}
