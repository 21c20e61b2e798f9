//! Holds the float operations that kernels declare against those that they execute.

use super::{Registry, Stage};
use crate::Result;
use crate::cloud::Source;
use crate::program::legacy::{Class, CoreId, Device, Execution, Launch, Mode, Op, OpSink, Timer, Topology, executed};

/// Counts instructions, and times nothing.
struct Declared {
    target: Topology,
    counts: [u64; Class::COUNT],
}

impl Timer for Declared {
    fn target(&self) -> Topology {
        self.target
    }

    fn time(&mut self, _: Launch, execution: &mut dyn Execution) -> Result<()> {
        execution.advance(self);
        Ok(())
    }

    fn reconfigure(&mut self, _: &'static str, _: Mode, _: Mode) -> Result<()> {
        unreachable!("these stages keep their mode")
    }
}

impl OpSink for Declared {
    fn wants(&self, _: CoreId) -> bool {
        true
    }

    fn take(&mut self, _: CoreId, ops: &[Op], _: bool) {
        ops.iter()
            .flat_map(|op| op.block.instructions())
            .for_each(|instruction| self.counts[instruction.class as usize] += 1);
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
            let mut declared =
                Declared { target: Topology { gpes, gpes_per_tile: 4, ..Topology::NATIVE }, counts: [0; _] };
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
