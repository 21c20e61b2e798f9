//! Finds samplers and groupers by their specs.

use std::sync::{Arc, Mutex, PoisonError};
use std::{fmt, ops::Deref, path::PathBuf};

use super::compiled::{CompiledSampler, SamplerProgram};
use super::groupers::{Ball, Clusters, Knn};
use super::samplers::{Baseline, Fps, Npdu, PrunedFps, Voxel};
use super::{Grouper, Sampler, Stage, StageLevel};
use crate::cloud::MOST_POINTS;
use crate::error::{require, unknown};
use crate::{Result, Spec};

/// A sampler or grouper, which displays as its spec in full.
pub struct Named<T: ?Sized> {
    spec: String,
    inner: Arc<T>,
}

type Builder<T> = fn(&mut Spec) -> Result<Arc<T>>;

const SAMPLERS: [(&str, Builder<dyn Sampler>); 8] = [
    ("fps", |_| Ok(Arc::new(Fps { sectors: 1 }))),
    ("afps", |spec| Ok(Arc::new(Fps { sectors: sectors(spec)? }))),
    ("npdu", |spec| npdu(1, spec, 8)),
    ("npdu-afps", |spec| npdu(sectors(spec)?, spec, 16)),
    ("random", |_| Ok(Arc::new(Baseline::Random))),
    ("stride", |_| Ok(Arc::new(Baseline::Stride))),
    ("voxel", |spec| Ok(Arc::new(Voxel { grid: spec.number("grid", 40, 1..=512)? }))),
    ("pruned-fps", |spec| Ok(Arc::new(PrunedFps { sorts_points: spec.flag("sort")? }))),
];

const GROUPERS: [(&str, Builder<dyn Grouper>); 4] = [
    ("fpc", |spec| Ok(Arc::new(Clusters { patch_size: k(spec, 64)?, iterations: None }))),
    ("knn", |spec| Ok(Arc::new(Knn { patch_size: k(spec, 64)? }))),
    ("ball", |spec| Ok(Arc::new(Ball { radius: spec.number("r", 0.2, 0.0..=1e9)?, patch_size: k(spec, 64)? }))),
    ("kmeans", |spec| {
        let patch_size = k(spec, 64)?;
        let iterations = if spec.gives("iterations") { spec.number("iterations", 0, 0..=1000)? } else { 5 };
        Ok(Arc::new(Clusters { patch_size, iterations: Some(iterations) }))
    }),
];

fn sectors(spec: &mut Spec) -> Result<usize> {
    spec.number("m", 32, 1..=MOST_POINTS)
}

fn k(spec: &mut Spec, default: usize) -> Result<usize> {
    spec.number("k", default, 1..=2 * MOST_POINTS)
}

fn npdu(sectors: usize, spec: &mut Spec, default_window: usize) -> Result<Arc<dyn Sampler>> {
    let window = k(spec, default_window)?;
    let has_tree = spec.gives("argmax") && spec.choice("argmax", "scan", &[("scan", false), ("tree", true)])?;
    Ok(Arc::new(Npdu { sectors, window, has_tree, primes: spec.flag("prime")? }))
}

/// The samplers and groupers that specs can name: those of tilesim, and compiled samplers by their paths.
#[derive(Default)]
pub struct Registry {
    /// The programs that have been read, so that many specs share one copy and its translated code.
    programs: Mutex<Vec<Arc<SamplerProgram>>>,
}

impl Registry {
    /// The sampler that a spec such as `afps:m=32` or `./mine.elf:look=8` names.
    pub fn sampler(&self, spec: &str) -> Result<Named<dyn Sampler>> {
        let (inner, spec) = Spec::read(spec, |spec| match spec.path() {
            Some(path) => self.load(&SamplerProgram::read(path)?, spec),
            None => build("sampler", &SAMPLERS, spec),
        })?;
        Ok(Named { spec, inner })
    }

    /// The sampler whose program is `bytes`, with the name and the parameters of `spec`.
    pub(crate) fn compiled_sampler(&self, spec: &str, bytes: &[u8]) -> Result<Named<dyn Sampler>> {
        let (inner, spec) = Spec::read(spec, |spec| self.load(bytes, spec))?;
        Ok(Named { spec, inner })
    }

    /// The grouper that a spec such as `fpc:k=64` names.
    pub fn grouper(&self, spec: &str) -> Result<Named<dyn Grouper>> {
        let (inner, spec) = Spec::read(spec, |spec| build("grouper", &GROUPERS, spec))?;
        Ok(Named { spec, inner })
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
            Ok(StageLevel { samples, grouper: spec.map(|spec| self.grouper(spec)).transpose()? })
        };
        let mut deeper: Vec<StageLevel> = samples.iter().enumerate().map(level).collect::<Result<_>>()?;
        let StageLevel { samples, grouper } = deeper.remove(0);
        Ok(Stage { grouper, deeper, ..Stage::new(self.sampler(sampler)?, samples) })
    }

    /// The names of the built-in samplers.
    pub fn sampler_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        SAMPLERS.into_iter().map(|(name, _)| name)
    }

    fn load(&self, bytes: &[u8], spec: &mut Spec) -> Result<Arc<dyn Sampler>> {
        let mut programs = self.programs.lock().unwrap_or_else(PoisonError::into_inner);
        let program = match programs.iter().find(|program| program.is_made_of(bytes)) {
            Some(known) => known,
            None => programs.push_mut(Arc::new(SamplerProgram::parse(spec.name(), bytes)?)),
        };
        Ok(Arc::new(CompiledSampler::new(program.clone(), spec)?))
    }
}

fn build<T: ?Sized>(what: &str, builders: &[(&str, Builder<T>)], spec: &mut Spec) -> Result<Arc<T>> {
    match builders.iter().find(|(name, _)| *name == spec.name()) {
        Some((_, build)) => build(spec),
        None => Err(unknown(what, spec.name(), builders.iter().map(|&(name, _)| name))),
    }
}

impl Named<dyn Sampler> {
    /// The program of a sampler that is not built in.
    pub(crate) fn file(&self) -> Option<PathBuf> {
        self.fingerprint().map(|_| Spec::name_and_parameters(&self.spec).0.into())
    }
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
