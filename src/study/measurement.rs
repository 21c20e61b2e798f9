//! What a machine measured of a job, be that a kernel or a trace.

use std::path::Path;

use serde::Serialize;

use super::sources::SourceFinder;
use super::{CodeCosts, WhatIf};
use crate::Result;
use crate::machine::{Config, Counts, Estimate, Machine, Observations, Phase, Stalls, UnusedKey};
use crate::process::Profile;
use crate::program::{Checker, Strictness, Timer};
use crate::trace::Recorder;

/// What to watch a job with. None of it changes a result.
#[derive(Clone, Copy, Debug, Default)]
pub struct Instruments<'a> {
    /// Turns the machine's observers on, for [`Measurement::explanation`].
    pub explain: bool,
    /// Fails the job if a core could read stale data, or if two race.
    pub check: bool,
    /// Lets a user's own program or sampler read stale data, which otherwise fails it even without `check`.
    pub no_check: bool,
    /// Writes its operations to this file.
    pub trace: Option<&'a Path>,
}

impl Instruments<'_> {
    /// Runs `job` on `machine`, behind the checker and the recorder if they are wanted.
    pub(super) fn watch<T>(self, machine: &mut Machine, job: impl FnOnce(&mut dyn Timer) -> Result<T>) -> Result<T> {
        let checked = |timer: &mut dyn Timer| {
            if self.check { job(&mut Checker::new(timer, Strictness::Strict)) } else { job(timer) }
        };
        let Some(path) = self.trace else { return checked(machine) };
        let mut recorder = Recorder::new(machine, path)?;
        let result = checked(&mut recorder)?;
        recorder.finish().map(|()| result)
    }

    /// Runs a `job` that is a user's own code, with the check that such code gets by default.
    pub(super) fn guard<T>(self, timer: &mut dyn Timer, job: impl FnOnce(&mut dyn Timer) -> Result<T>) -> Result<T> {
        if self.check || self.no_check { job(timer) } else { job(&mut Checker::new(timer, Strictness::BetweenViews)) }
    }
}

/// A job's cost on a machine whose caches started cold.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Measurement {
    /// GPEs in use.
    pub gpes: usize,
    /// All phases together.
    #[serde(flatten)]
    pub total: PhaseRecord,
    /// An estimate, for the whole chip during the job. Like the area, it is missing past the end of the voltage curve.
    pub energy_joules: Option<f64>,
    /// An estimate, for the whole chip.
    pub area_mm2: Option<f64>,
    /// What the energy is made of.
    pub energy: Option<Estimate>,
    /// What the area is made of.
    pub area: Option<Estimate>,
    /// Such as `sampling`, then `grouping`.
    pub phases: Vec<PhaseRecord>,
    /// What the observers saw, if they were on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Observations>,
    /// Its cost by function and by source line, if they were on and it has code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<CodeCosts>,
    /// What it cost on changed machines, if that was tried.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub what_if: Option<WhatIf>,
    /// The machine, with every key resolved.
    pub machine: Config,
    /// Those of its keys that were changed to no effect.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unused_keys: Vec<UnusedKey>,
}

/// The cost of a phase, or of all.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PhaseRecord {
    /// Its name; none for the total.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<&'static str>,
    /// Its latency.
    pub seconds: f64,
    /// Its cycles, instructions and traffic.
    #[serde(flatten)]
    pub counts: Counts,
    /// The lines that it moved to and from memory, in GB/s.
    pub memory_gb_s: f64,
    /// Summed over the GPEs in use.
    pub gpe_stalls: Stalls,
    /// Summed over their LCPs.
    pub lcp_stalls: Stalls,
    /// For each GPE and then each LCP, if the observers were on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub core_stalls: Vec<Stalls>,
}

impl Measurement {
    /// Gives `job` the first `gpes` GPEs of a machine.
    pub fn of<T>(
        config: &Config,
        gpes: usize,
        instruments: Instruments,
        job: impl FnOnce(&mut dyn Timer) -> Result<T>,
    ) -> Result<(T, Self)> {
        let mut machine =
            if instruments.explain { Machine::observed(config, gpes) } else { Machine::new(config, gpes) }?;
        let result = instruments.watch(&mut machine, job)?;
        Ok((result, Self::read(&machine, config)))
    }

    /// All that `machine` has timed. It started as `config`.
    pub(super) fn read(machine: &Machine, config: &Config) -> Self {
        let (gpes, explanation) = (machine.topology().gpes, machine.observations());
        let record = |name, phases: &[Phase]| {
            let (mut counts, mut by_core) = (Counts::default(), vec![Stalls::default(); machine.topology().cores()]);
            for phase in phases {
                counts += phase.counts;
                by_core.iter_mut().zip(&phase.stalls).for_each(|(sum, stalls)| *sum += stalls);
            }
            let bytes = (counts.memory.reads + counts.memory.writes) as f64 * config.line_size as f64;
            PhaseRecord {
                name,
                seconds: config.seconds(counts.cycles),
                counts,
                memory_gb_s: bytes / config.seconds(counts.cycles.max(1)) / 1e9,
                gpe_stalls: by_core[..gpes].iter().sum(),
                lcp_stalls: by_core[gpes..].iter().sum(),
                core_stalls: if explanation.is_some() { by_core } else { Vec::new() },
            }
        };
        let total = record(None, machine.phases());
        let (energy, area) = (machine.chip().energy_estimate(&total.counts), machine.chip().area_estimate());
        Self {
            gpes,
            total,
            energy_joules: energy.as_ref().map(|energy| energy.total),
            area_mm2: area.as_ref().map(|area| area.total),
            energy,
            area,
            phases: machine.phases().chunks(1).map(|phase| record(Some(phase[0].name), phase)).collect(),
            explanation,
            code: None,
            what_if: None,
            machine: config.clone(),
            unused_keys: config.unused_keys(machine.later_modes()),
        }
    }

    /// Adds the costs of the code that has these `profiles`, if the observers were on.
    pub(super) fn with_code(self, profiles: &[Profile], finder: &SourceFinder) -> Self {
        Self { code: self.explanation.as_ref().map(|seen| CodeCosts::of(profiles, seen, finder)), ..self }
    }

    /// The latency of the phase named `name`.
    pub fn seconds_in(&self, name: &str) -> f64 {
        self.phases.iter().filter(|phase| phase.name == Some(name)).map(|phase| phase.seconds).sum()
    }

    /// `GPE 3` or `LCP 0`, for a core's place in [`PhaseRecord::core_stalls`].
    pub fn name_of(&self, core: usize) -> String {
        crate::program::Topology { gpes: self.gpes, ..crate::program::Topology::NATIVE }.name_of(core)
    }
}
