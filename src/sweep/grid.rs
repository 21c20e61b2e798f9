//! The points of a sweep: every combination of its knobs' values, or a random few.

use std::collections::BTreeSet;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::options::PointOptions;
use super::{Sweep, WorkKind};
use crate::Result;
use crate::error::require;
use crate::kernels::Registry;

/// The most points of one sweep.
pub const MOST_POINTS: usize = 100_000;

/// The number of each knob's value, or nothing for a parameter that the point's sampler or grouper does not take.
pub type Choice = Vec<Option<usize>>;

/// A knob that is not a parameter, with the parameters that each of its values takes.
struct Dimension {
    knob: usize,
    parameters: Vec<Vec<usize>>,
    /// By value: how many choices it and those before it stand for.
    ends: Vec<f64>,
}

pub struct PointGrid<'a> {
    sweep: &'a Sweep,
    dimensions: Vec<Dimension>,
}

impl<'a> PointGrid<'a> {
    /// Refuses a value that is wrong whatever the other keys are.
    pub fn new(sweep: &'a Sweep, registry: &Registry) -> Result<Self> {
        let mut grid = Self { sweep, dimensions: Vec::new() };
        let (parameters, others): (Vec<usize>, Vec<usize>) =
            (0..sweep.knobs.len()).partition(|&knob| PointOptions::parameter(grid.key(knob)).is_some());
        for knob in others {
            let takes = |value: &str| {
                grid.check(registry, &[(knob, value)])?;
                let is_taken = |&&parameter: &&usize| {
                    let fits = |setting: &String| grid.check(registry, &[(knob, value), (parameter, setting)]).is_ok();
                    PointOptions::parameter(grid.key(parameter)).is_some_and(|(spec, _)| spec == grid.key(knob))
                        && grid.values(parameter).iter().any(fits)
                };
                Ok(parameters.iter().filter(is_taken).copied().collect::<Vec<_>>())
            };
            let taken = sweep.knobs[knob].entry.each(takes)?;
            let sizes = taken.iter().map(|knobs| knobs.iter().map(|&knob| grid.values(knob).len() as f64).product());
            let ends = sizes.scan(0.0, |end, size: f64| Some(*end + size).inspect(|next| *end = *next)).collect();
            grid.dimensions.push(Dimension { knob, parameters: taken, ends });
        }
        for parameter in parameters {
            let entry = &sweep.knobs[parameter].entry;
            let (spec, name) = PointOptions::parameter(&entry.key).unwrap_or_default();
            require!(
                grid.dimensions.iter().flat_map(|dimension| &dimension.parameters).flatten().any(|&k| k == parameter),
                "{}: no `{spec}` of this sweep takes {name} = {}, or each has its own {name} already",
                entry.place,
                entry.values[0]
            );
        }
        Ok(grid)
    }

    /// A float, since a grid that is only drawn from may pass any integer.
    pub fn size(&self) -> f64 {
        self.dimensions.iter().map(Dimension::size).product()
    }

    /// In the file's order, with its last axis changing fastest.
    pub fn choices(&self) -> Result<Vec<Choice>> {
        let count = self.sweep.settings.random.map_or(self.size(), |random| self.size().min(random as f64));
        require!(
            count <= MOST_POINTS as f64,
            "{}: {count} points are past the limit of {MOST_POINTS}; shorten the axes, or draw some with random = 1000",
            self.sweep.path.display()
        );
        // Drawn one by one, so that a larger subset holds every smaller one, and reuses its results.
        let mut random = Pcg64Mcg::seed_from_u64(self.sweep.settings.random_seed);
        let mut chosen: BTreeSet<Vec<u64>> = BTreeSet::new();
        let sizes: Vec<u64> = self.dimensions.iter().map(|dimension| dimension.size() as u64).collect();
        while chosen.len() < count as usize {
            chosen.insert(match count < self.size() {
                true => sizes.iter().map(|&size| random.random_range(0..size)).collect(),
                false => digits(chosen.len() as u64, &sizes),
            });
        }
        Ok(chosen.iter().map(|places| self.choice(places)).collect())
    }

    /// `defaults`, changed by `choice`.
    pub fn options(&self, choice: &Choice, defaults: &PointOptions) -> Result<PointOptions> {
        let chosen = choice.iter().enumerate().filter_map(|(knob, value)| Some((knob, &self.values(knob)[(*value)?])));
        let mut settings: Vec<_> = chosen.map(|(knob, value)| (self.key(knob), value.as_str())).collect();
        settings.sort_by_key(|&(key, _)| PointOptions::parameter(key).is_some());
        let mut options = defaults.clone();
        settings.iter().try_for_each(|(key, value)| options.set(key, value))?;
        options.fill(&settings)?;
        Ok(options)
    }

    fn choice(&self, places: &[u64]) -> Choice {
        let mut choice = vec![None; self.sweep.knobs.len()];
        for (Dimension { knob, parameters, ends }, &place) in self.dimensions.iter().zip(places) {
            let value = ends.partition_point(|&end| end as u64 <= place);
            let within = place - value.checked_sub(1).map_or(0, |before| ends[before] as u64);
            let sizes: Vec<u64> = parameters[value].iter().map(|&knob| self.values(knob).len() as u64).collect();
            choice[*knob] = Some(value);
            for (&parameter, digit) in parameters[value].iter().zip(digits(within, &sizes)) {
                choice[parameter] = Some(digit as usize);
            }
        }
        choice
    }

    fn check(&self, registry: &Registry, settings: &[(usize, &str)]) -> Result<()> {
        let mut options = PointOptions { sampler: "fps".into(), ..PointOptions::default() };
        settings.iter().try_for_each(|&(knob, value)| options.set(self.key(knob), value))?;
        if self.sweep.kind != WorkKind::Sampler {
            return Ok(());
        }
        options.group.iter().try_for_each(|group| registry.grouper(group).map(drop))?;
        registry.sampler(&self.sweep.spec_beside(&options.sampler)).map(drop)
    }

    fn key(&self, knob: usize) -> &'a str {
        &self.sweep.knobs[knob].entry.key
    }

    fn values(&self, knob: usize) -> &'a [String] {
        &self.sweep.knobs[knob].entry.values
    }
}

impl Dimension {
    fn size(&self) -> f64 {
        self.ends[self.ends.len() - 1]
    }
}

/// `number` in mixed radix, the lowest digit last.
fn digits(mut number: u64, radices: &[u64]) -> Vec<u64> {
    let mut digits = vec![0; radices.len()];
    for (digit, radix) in digits.iter_mut().zip(radices).rev() {
        (*digit, number) = (number % radix, number / radix);
    }
    digits
}
