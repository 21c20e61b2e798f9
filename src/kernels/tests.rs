//! Holds the float operations that kernels declare against those that they execute.

use super::{Registry, Stage};
use crate::Result;
use crate::cloud::Source;
use crate::machine::{Config, Machine};
use crate::program::legacy::{Device, executed};
use crate::program::{BlockTimer, Chunk, Class, CoreId, Mode, Timer, Topology, Wait, intercepted};

/// Counts the instructions on their way to a machine.
struct Declared {
    machine: Machine,
    counts: [u64; Class::COUNT],
}

impl Timer for Declared {
    fn topology(&self) -> Topology {
        self.machine.topology()
    }

    fn clock_mhz(&self) -> u64 {
        self.machine.clock_mhz()
    }

    fn block_timer(&self, is_timed: bool) -> Box<dyn BlockTimer> {
        self.machine.block_timer(is_timed)
    }

    fn run(
        &mut self,
        phase: Option<&'static str>,
        source: &mut dyn crate::program::Source,
    ) -> Result<Vec<(CoreId, Wait)>> {
        let count = |source: &mut dyn crate::program::Source, core, now, chunk: &mut Chunk| {
            chunk.blocks = Some(Vec::new());
            source.refill(core, now, chunk)?;
            for run in chunk.blocks.take().unwrap() {
                run.block.iter().for_each(|instruction| self.counts[instruction.operation.class as usize] += 1);
            }
            Ok(())
        };
        self.machine.run(phase, &mut intercepted(source, count))
    }

    fn reconfigure(&mut self, _: Option<&'static str>, _: Mode, _: Mode) -> Result<()> {
        unreachable!("these stages keep their mode")
    }
}

#[test]
fn every_kernel_declares_the_float_operations_that_it_executes() {
    let (registry, cloud) = (Registry::default(), Source::default().load().unwrap().thinned(701).unwrap());
    let variants = ["afps:m=3", "npdu:argmax=tree", "npdu-afps:m=7,prime=true,argmax=tree", "pruned-fps:sort=true"];
    for sampler in registry.sampler_names().chain(variants) {
        for (group, gpes) in [("fpc", 1), ("fpc", 6), ("knn:k=5", 3), ("ball:r=1,k=5", 6), ("kmeans", 6)] {
            let stage =
                Stage { grouper: registry.grouper(group).ok(), ..Stage::new(registry.sampler(sampler).unwrap(), 70) };
            let config = Config::load("transmuter", &["gpes_per_tile=4"]).unwrap();
            let mut declared = Declared { machine: Machine::new(&config, gpes).unwrap(), counts: [0; _] };
            stage.run(&mut Device::simulated(&mut declared), cloud.points()).unwrap();
            assert!(declared.counts[Class::FloatMul as usize] > 0);
            for class in [Class::FloatAdd, Class::FloatMul, Class::FloatDiv, Class::FloatCompare] {
                assert_eq!(
                    declared.counts[class as usize],
                    executed::take(class),
                    "{class:?} of {sampler} and {group} on {gpes}"
                );
            }
        }
    }
}
