//! One sampling stage, timed on one machine.

use serde::Serialize;

use super::{CloudFacts, Input};
use crate::cloud::coverage_radius;
use crate::kernels::Stage;
use crate::machine::{Config, Counts, Estimate, Machine, Phase, Stalls};
use crate::program::Device;
use crate::{Progress, Result};

/// What `tilesim run --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Run {
    /// The sampler's spec in full.
    pub sampler: String,
    /// The grouper's, if there was one.
    pub group: Option<String>,
    /// The cloud.
    #[serde(flatten)]
    pub input: CloudFacts,
    /// Points picked.
    pub samples: usize,
    /// What drove random choices.
    pub seed: Option<u64>,
    /// GPEs in use.
    pub gpes: usize,
    /// Points that the sampler never looked at.
    pub untouched: usize,
    /// What would leave none untouched.
    pub remedy: Option<String>,
    /// The largest distance from a point to its nearest pick, in the cloud's units.
    pub coverage_radius: f32,
    /// All phases together.
    #[serde(flatten)]
    pub total: PhaseRecord,
    /// An estimate, for the whole chip during the job.
    pub energy_joules: f64,
    /// An estimate, for the whole chip.
    pub area_mm2: f64,
    /// What the energy is made of.
    pub energy: Estimate,
    /// What the area is made of.
    pub area: Estimate,
    /// `sampling`, then `grouping` if there was a grouper.
    pub phases: Vec<PhaseRecord>,
    /// The picks, by their place in the file.
    pub indices: Vec<u32>,
    /// The machine, with every key resolved.
    pub machine: Config,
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
    /// Summed over the GPEs in use.
    pub gpe_stalls: Stalls,
    /// Summed over their LCPs.
    pub lcp_stalls: Stalls,
}

impl Run {
    /// The latency of the phase named `name`.
    pub fn seconds_in(&self, name: &str) -> f64 {
        self.phases.iter().filter(|phase| phase.name == Some(name)).map(|phase| phase.seconds).sum()
    }
}

/// Times `stage` on the first `gpes` GPEs of a machine whose caches start cold.
pub fn simulate(config: &Config, gpes: usize, input: &Input, stage: &Stage, progress: &dyn Progress) -> Result<Run> {
    let points = input.cloud.points();
    let mut machine = Machine::new(config, gpes)?;
    let picked = stage.run(&mut Device::simulated(&mut machine).watched_by(progress), points)?;

    let record = |name, phases: &[Phase]| {
        let mut counts = Counts::default();
        phases.iter().for_each(|phase| counts += phase.counts);
        PhaseRecord {
            name,
            seconds: config.seconds(counts.cycles),
            counts,
            gpe_stalls: phases.iter().flat_map(|phase| &phase.stalls[..gpes]).sum(),
            lcp_stalls: phases.iter().flat_map(|phase| &phase.stalls[gpes..]).sum(),
        }
    };
    let total = record(None, machine.phases());
    let (energy, area) = (config.energy_estimate(&total.counts), config.area_estimate());
    Ok(Run {
        sampler: stage.sampler.to_string(),
        group: stage.grouper.as_ref().map(ToString::to_string),
        input: input.facts.clone(),
        samples: stage.samples,
        seed: stage.seed,
        gpes,
        untouched: picked.untouched,
        remedy: picked.remedy,
        coverage_radius: coverage_radius(points, &picked.picks),
        total,
        energy_joules: energy.total,
        area_mm2: area.total,
        energy,
        area,
        phases: machine.phases().chunks(1).map(|phase| record(Some(phase[0].name), phase)).collect(),
        indices: input.indices(&picked.picks),
        machine: config.clone(),
    })
}
