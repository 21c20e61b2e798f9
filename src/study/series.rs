//! One job on many machines, executed once where they would all get the same steps.

use super::{Input, Measurement, Run};
use crate::Result;
use crate::kernels::Stage;
use crate::machine::{Config, Machine, Recording};
use crate::program::Device;

/// Of 8 bytes each: for one thread, and for all together.
const MOST_STEPS: [usize; 2] = [1 << 23, 1 << 26];

/// Gives what [`simulate`](super::simulate) would.
pub(crate) struct Series<'a> {
    gpes: usize,
    input: &'a Input,
    stage: &'a Stage,
    /// Only the first run is recorded, and only if there are enough more to pay for that.
    will_record: bool,
    first: Option<(Run, Recording)>,
}

impl<'a> Series<'a> {
    /// For that many `machines`.
    pub fn new(machines: usize, gpes: usize, input: &'a Input, stage: &'a Stage) -> Self {
        Self { gpes, input, stage, will_record: machines > 2, first: None }
    }

    pub fn simulate(&mut self, config: &Config) -> Result<Run> {
        let mut machine = Machine::new(config, self.gpes)?;
        if let Some((run, recording)) = &self.first
            && machine.play(recording)?
        {
            return Ok(Run { cost: Measurement::read(&machine, config), ..run.clone() });
        }
        if std::mem::take(&mut self.will_record) {
            machine.start_recording(MOST_STEPS[0].min(MOST_STEPS[1] / rayon::current_num_threads()));
        }
        let picked = self.stage.run(&mut Device::simulated(&mut machine), self.input.cloud.points())?;
        let run = Run::new(self.input, self.stage, picked, Measurement::read(&machine, config));
        if let Some(recording) = machine.take_recording() {
            self.first = Some((run.clone(), recording));
        }
        Ok(run)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cloud::Source;
    use crate::kernels::Registry;
    use crate::program::Mode;

    #[test]
    fn a_series_gives_what_separate_runs_do_whatever_key_differs() {
        let (registry, input) =
            (Registry::default(), Input::load(&Source::default(), Some(900), &Default::default()).unwrap());
        let stage = Stage {
            grouper: registry.grouper("fpc:k=4").ok(),
            ..Stage::new(registry.sampler("pruned-fps").unwrap(), 12)
        };
        let changing = Stage { group_mode: Some(Mode::Shared), ..stage.clone() };
        let words = [
            "l1.mode=private",
            "l2.mode=private",
            "l1.prefetcher=stride",
            "l1.prefetcher=next-line",
            "core.model=simple",
        ];
        let numbers = Config::keys().into_iter().flat_map(|key| [2, 32, 512].map(|value| format!("{key}={value}")));
        let changes: Vec<String> = numbers.chain(words.map(String::from)).collect();
        for (preset, stage) in [("transmuter", &stage), ("scratchpad", &stage), ("private", &changing)] {
            let mut series = Series::new(changes.len(), 6, &input, stage);
            series.simulate(&Config::load(preset, &["gpes_per_tile=4"]).unwrap()).unwrap();
            assert_eq!(series.first.is_some(), stage.group_mode.is_none());
            for config in changes.iter().filter_map(|change| Config::load(preset, &["gpes_per_tile=4", change]).ok()) {
                let runs = [series.simulate(&config), crate::study::simulate(&config, 6, &input, stage, &())];
                let [shared, separate] = runs.map(|run| run.map(|run| serde_json::to_string(&run).unwrap()).ok());
                assert_eq!(shared, separate);
                assert_eq!(shared.is_some(), config.line_size >= 16);
            }
        }
    }
}
