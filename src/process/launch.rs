//! Starts a function on every core: a kernel that the host calls, or what a program gives to `tilesim_launch`.

use super::faults::Trouble;
use super::{Pause, Process, State, Thread};
use crate::program::{Allocation, CoreId};
use crate::riscv::{A0, GP, Hart, PAGE, Protection, RA, SP, TP};

/// A launched function returns here, where there is never code.
pub const RETURN_ADDRESS: u64 = PAGE - 2;
const KERNEL_STACK: u64 = 1 << 16;
const PROGRAM_STACK: u64 = 1 << 20;

pub struct Launch {
    /// Cores that have not returned.
    running: usize,
    /// The thread that launched it, whose core is lent out meanwhile, and the stacks that it mapped.
    caller: Option<(CoreId, Thread, std::ops::Range<u64>)>,
}

impl Process {
    /// For the host.
    pub(super) fn start_on_every_core(&mut self, function: u64, arguments: &[u64]) {
        let mut model = Hart::new(function);
        model.set(GP, self.executable.symbol("__global_pointer$").unwrap_or(0));
        (A0..).zip(arguments).for_each(|(register, &argument)| model.set(register, argument));
        let stacks = self.linux.layout.stack.end - self.stacks_size(KERNEL_STACK);
        (0..self.topology.cores()).for_each(|core| self.start_core(core, model.clone(), stacks, KERNEL_STACK));
        self.launch = Some(Launch { running: self.topology.cores(), caller: None });
    }

    /// For the program on `core`. `list` holds the function for the GPEs, that for the LCPs, and their argument.
    pub(super) fn launch_from(&mut self, core: CoreId, list: u64) -> Result<(), Trouble> {
        let [for_gpes, for_lcps, argument] = self.memory.load_words(list)?;
        let size = self.stacks_size(PROGRAM_STACK);
        let stacks = self.find_free(size).ok_or(crate::riscv::Fault::OutOfMemory)?;
        let mut caller = std::mem::take(&mut self.threads[core]);
        caller.hart.pc += 4;

        let cores = if for_lcps == 0 { self.topology.gpes } else { self.topology.cores() };
        for core in 0..cores {
            let mut hart = Hart::new(if core < self.topology.gpes { for_gpes } else { for_lcps });
            [GP, TP].into_iter().for_each(|register| hart.set(register, caller.hart.get(register)));
            hart.set(A0, argument);
            self.start_core(core, hart, stacks, PROGRAM_STACK);
        }
        self.linux.most_threads = self.linux.most_threads.max(cores);
        self.launch = Some(Launch { running: cores, caller: Some((core, caller, stacks..stacks + size)) });
        self.share_memory();
        Ok(())
    }

    pub(super) fn return_from_launch(&mut self, core: CoreId) {
        self.threads[core].state = State::Free;
        let Some(launch) = &mut self.launch else { return };
        launch.running -= 1;
        if launch.caller.as_ref().is_some_and(|(own, ..)| *own == core) {
            self.threads[core].state = State::Joining;
        }
        if launch.running == 0
            && let Some((own, caller, stacks)) = self.launch.take().and_then(|launch| launch.caller)
        {
            self.threads[own] = caller;
            self.memory.unmap(stacks);
            self.share_memory();
        }
    }

    /// Lets every core see all that has been stored so far, and asks each for steps anew.
    fn share_memory(&mut self) {
        let topology = self.topology;
        self.pause_for(if topology.is_coherent() {
            Pause::Phase(self.phase)
        } else {
            Pause::Reconfigure(topology.l1, topology.l2)
        });
    }

    /// Each stack lies above a page that is not mapped.
    fn stacks_size(&self, each: u64) -> u64 {
        self.topology.cores() as u64 * (each + 2 * PAGE)
    }

    fn start_core(&mut self, core: CoreId, mut hart: Hart, stacks: u64, size: u64) {
        let bottom = stacks + core as u64 * (size + 2 * PAGE) + PAGE;
        let addresses = bottom..bottom + size + PAGE;
        self.memory.protect(addresses.clone(), Protection::READ_WRITE);
        // Stacks that all began at the same place in a page would compete for one bank and one set.
        hart.set(SP, addresses.end - (core * self.topology.line_size) as u64 % PAGE);
        hart.set(RA, RETURN_ADDRESS);
        self.arrays.insert(Allocation::of_bytes("stack", addresses));
        self.threads[core] =
            Thread { scratchpad: std::mem::take(&mut self.threads[core].scratchpad), ..Thread::running(hart, 0) };
        self.executors.expect_threads();
    }
}
