//! What a sweep keeps of a run and of a score.

use serde::{Deserialize, Serialize};

use super::programs::in_sweep_terms;
use crate::machine::Estimate;
use crate::study::accuracy::Variability;
use crate::study::{Run, Score};

/// Of one frame, or of several: then counts and energy are means, and quality is the worst.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cost {
    pub gpes: usize,
    pub cycles: f64,
    pub worst_cycles: u64,
    /// Without grouping and deeper levels.
    pub sampling_cycles: f64,
    pub instructions: f64,
    pub l1_accesses: f64,
    pub l1_hits: f64,
    pub l1_misses: f64,
    pub l2_accesses: f64,
    pub l2_hits: f64,
    pub memory_reads: f64,
    pub memory_bytes: f64,
    pub memory_queue_cycles: f64,
    pub bursts: f64,
    pub row_hits: f64,
    /// The share of the GPEs' cycles that goes to queues, barriers and idling.
    pub waiting: f64,
    pub energy_joules: Option<Amount>,
    /// It depends on the job too, which may need a mode that the machine does not start in.
    pub area_mm2: Option<Amount>,
    pub coverage_radius: f32,
    pub untouched: usize,
    pub remedy: Option<String>,
    /// What a reader must know of a program or a trace.
    pub notes: Vec<String>,
    /// Each changed key that does nothing, and a note on it.
    #[serde(default)]
    pub unused_keys: Vec<(String, String)>,
}

impl From<Run> for Cost {
    fn from(run: Run) -> Self {
        use crate::machine::Cause::{Barrier, Idle, Queue};
        let (counts, stalls) = (&run.total.counts, &run.total.gpe_stalls);
        let sampling = run.phases.iter().filter(|phase| phase.name == Some("sampling"));
        let cost = Self {
            gpes: run.gpes,
            cycles: counts.cycles as f64,
            worst_cycles: counts.cycles,
            sampling_cycles: sampling.map(|phase| phase.counts.cycles as f64).sum(),
            instructions: counts.instructions as f64,
            l1_accesses: counts.l1.accesses as f64,
            l1_hits: counts.l1.hits as f64,
            l1_misses: counts.l1.misses as f64,
            l2_accesses: counts.l2.accesses as f64,
            l2_hits: counts.l2.hits as f64,
            memory_reads: counts.memory.reads as f64,
            memory_bytes: (counts.memory.reads + counts.memory.writes) as f64 * run.machine.line_size as f64,
            memory_queue_cycles: counts.memory.queue_cycles as f64,
            bursts: counts.memory.bursts as f64,
            row_hits: counts.memory.row_hits as f64,
            waiting: (stalls[Queue] + stalls[Barrier] + stalls[Idle]) as f64 / stalls.total().max(1) as f64,
            energy_joules: run.energy.as_ref().map(Amount::of),
            area_mm2: run.area.as_ref().map(Amount::of),
            unused_keys: run.unused_keys.iter().map(|unused| (unused.key.clone(), unused.message())).collect(),
            ..Self::default()
        };
        match run {
            Run::Sampling(run) => {
                Self { coverage_radius: run.coverage_radius, untouched: run.untouched, remedy: run.remedy, ..cost }
            }
            Run::Program(run) => Self { notes: run.notes.iter().map(|note| in_sweep_terms(note)).collect(), ..cost },
            Run::Traces(run) => {
                let note = "cores write the same lines through incoherent caches, at no cost for coherence";
                Self { notes: run.write_conflicts.map(|_| note.into()).into_iter().collect(), ..cost }
            }
        }
    }
}

impl Cost {
    /// Of at least one frame.
    pub(super) fn over(frames: &[Self]) -> Self {
        let mean = |of: fn(&Self) -> f64| frames.iter().map(of).sum::<f64>() / frames.len() as f64;
        let least_touched = frames.iter().max_by_key(|frame| frame.untouched).unwrap_or(&frames[0]);
        Self {
            gpes: frames[0].gpes,
            notes: frames[0].notes.clone(),
            cycles: mean(|frame| frame.cycles),
            worst_cycles: frames.iter().map(|frame| frame.worst_cycles).fold(0, u64::max),
            sampling_cycles: mean(|frame| frame.sampling_cycles),
            instructions: mean(|frame| frame.instructions),
            l1_accesses: mean(|frame| frame.l1_accesses),
            l1_hits: mean(|frame| frame.l1_hits),
            l1_misses: mean(|frame| frame.l1_misses),
            l2_accesses: mean(|frame| frame.l2_accesses),
            l2_hits: mean(|frame| frame.l2_hits),
            memory_reads: mean(|frame| frame.memory_reads),
            memory_bytes: mean(|frame| frame.memory_bytes),
            memory_queue_cycles: mean(|frame| frame.memory_queue_cycles),
            bursts: mean(|frame| frame.bursts),
            row_hits: mean(|frame| frame.row_hits),
            waiting: mean(|frame| frame.waiting),
            energy_joules: Amount::mean(&frames.iter().flat_map(|frame| frame.energy_joules).collect::<Vec<_>>()),
            area_mm2: frames[0].area_mm2,
            coverage_radius: frames.iter().map(|frame| frame.coverage_radius).fold(0.0, f32::max),
            untouched: least_touched.untouched,
            remedy: least_touched.remedy.clone(),
            unused_keys: frames[0].unused_keys.clone(),
        }
    }
}

/// The total of an [`Estimate`], and its range.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Amount {
    pub total: f64,
    pub low: f64,
    pub high: f64,
}

impl Amount {
    fn of(&Estimate { total, low, high, .. }: &Estimate) -> Self {
        Self { total, low, high }
    }

    fn mean(all: &[Self]) -> Option<Self> {
        let mean = |of: fn(&Self) -> f64| all.iter().map(of).sum::<f64>() / all.len() as f64;
        (!all.is_empty()).then(|| Self {
            total: mean(|one| one.total),
            low: mean(|one| one.low),
            high: mean(|one| one.high),
        })
    }
}

/// A job's task accuracy, which is the same on every machine.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Accuracy {
    pub mean: f64,
    pub std: f64,
    pub metric: String,
    /// What it is measured on, in words.
    pub data: String,
    pub(super) variability: Variability,
}

impl From<Score> for Accuracy {
    fn from(score: Score) -> Self {
        Self {
            mean: score.mean,
            std: score.std,
            metric: score.metric_name().into(),
            variability: score.variability(),
            data: score.data,
        }
    }
}
