//! Fills a core's chunk: runs its thread ahead, up to an instruction that must wait for its turn.

use super::faults::Trouble;
use super::heap::Heap;
use super::launch::RETURN_ADDRESS;
use super::{Process, State};
use crate::Result;
use crate::program::{Action, Chunk, Class, CoreId, Cycle, RegisterBits, Site, Step};
use crate::riscv::{Exit, Instruction, Op, Special};

/// Instructions in the chunks of all cores together: few enough for their steps to stay in the host's caches.
const INSTRUCTIONS_IN_FLIGHT: usize = 1 << 16;

/// What a special instruction does when a core that runs ahead comes to it.
pub(super) enum Arrival {
    /// It is done, and the core goes on.
    Done(Option<Step>),
    /// The chunk ends, and the instruction is performed once its step has been timed.
    Waits(Option<Step>),
}

impl Process {
    pub(super) fn refill(
        &mut self,
        core: CoreId,
        now: Cycle,
        chunk: &mut Chunk,
        heap: Option<&mut Heap>,
    ) -> Result<()> {
        self.now = now;
        let last = self.fill(core, chunk, heap).map_err(|trouble| self.stopped(core, trouble))?;
        chunk.push(last.at(Site::at(self.threads[core].hart.pc)));
        chunk.wakes.append(&mut self.wakes);
        if self.is_stuck() {
            return Err(self.deadlock(&[]));
        }
        Ok(())
    }

    /// Returns the chunk's last step.
    fn fill(&mut self, core: CoreId, chunk: &mut Chunk, heap: Option<&mut Heap>) -> Result<Step, Trouble> {
        loop {
            match self.threads[core].state {
                _ if self.pause.is_some() => return Ok(Step::new(Action::End, 0)),
                State::Free | State::Joining => return Ok(Step::new(Action::End, 0)),
                State::Asleep { deadline, .. } if self.now < deadline => return Ok(Step::new(Action::Sleep, deadline)),
                State::Asleep { .. } => self.time_out(core),
                State::Pending(instruction) => {
                    let early = self.cycles_too_early(core, &instruction);
                    if early > 0 {
                        chunk.compute_cycles += early;
                        chunk.wait(early);
                        self.executors.add_cycles(self.threads[core].hart.pc, early);
                        break;
                    }
                    self.threads[core].state = State::Running;
                    self.perform(core, &instruction)?;
                }
                State::Running => break self.run_ahead(core, chunk, heap)?,
            }
        }
        Ok(Step::new(Action::Refill, 0))
    }

    fn run_ahead(&mut self, core: CoreId, chunk: &mut Chunk, mut heap: Option<&mut Heap>) -> Result<(), Trouble> {
        let given = (INSTRUCTIONS_IN_FLIGHT / self.topology.gpes).clamp(256, 4096) as u64;
        // All of them may come before one step, whose delay must hold their cycles.
        let given = given.min(Step::LONGEST_DELAY / 2 / self.executors.current().needs.longest_instruction) as i64;
        let mut fuel = given;
        loop {
            let hart = &mut self.threads[core].hart;
            let (instruction, timing) = match self.executors.current().run(hart, &mut self.memory, chunk, &mut fuel)? {
                Exit::OutOfFuel => break,
                Exit::Special { instruction, timing } => (instruction, timing),
                Exit::Watched => {
                    heap.iter_mut().for_each(|heap| heap.follow(self, core, chunk));
                    continue;
                }
            };
            let arrival = self.arrive(core, &instruction)?;
            let (thread, is_timed) = (&mut self.threads[core], self.executors.current().needs.accesses);
            let (Arrival::Done(step) | Arrival::Waits(step)) = arrival;
            if let Some(step) = step.filter(|step| is_timed || step.action().is_message()) {
                chunk.push_access(step.at(Site::at(thread.hart.pc)).timed(&timing), self.topology.line_size as u64);
            }
            chunk.delay += timing.after;
            if let Arrival::Waits(_) = arrival {
                thread.state = State::Pending(instruction);
                break;
            }
            thread.hart.pc += u64::from(instruction.length);
        }
        self.watch_for_polls(core, chunk);
        self.watch_for_spinning(core, (given - fuel) as u64);
        self.instructions += (given - fuel) as u64;
        if self.instructions > self.options.limits.instructions { Err(Trouble::InstructionLimit) } else { Ok(()) }
    }

    fn arrive(&mut self, core: CoreId, instruction: &Instruction) -> Result<Arrival, Trouble> {
        let hart = &self.threads[core].hart;
        let access =
            |action| Step::new(action, hart.address_of(instruction)).sized(instruction.access_size().unwrap_or(0));
        Ok(Arrival::Waits(match instruction.op {
            Op::Special(Special::StoreConditional | Special::Amo(_)) => Some(access(Action::Atomic)),
            Op::Special(Special::LoadReserved) => Some(access(Action::Poll)),
            Op::Special(Special::Fence | Special::FenceI | Special::Ecall) => Some(Step::new(Action::Fence, 0)),
            Op::Special(Special::ReadCycle | Special::ReadTime | Special::ReadInstret) => {
                self.spinning.note_progress();
                None
            }
            Op::Special(Special::Tilesim(service)) => return self.arrive_at_service(core, service, instruction),
            Op::Special(Special::Custom(_)) => return self.run_custom(core, instruction),
            Op::Special(Special::Fact) => return Ok(self.tell_fact(core, instruction)),
            Op::Special(Special::Unfetchable) if hart.pc == RETURN_ADDRESS && self.launch.is_some() => None,
            Op::Special(Special::Unfetchable) => return Err(Trouble::NoCode),
            Op::Special(Special::Illegal) => return Err(Trouble::Illegal(instruction.immediate as u32)),
            Op::Special(Special::Ebreak) => return Err(Trouble::Breakpoint),
            _ if instruction.class() == Class::Store => Some(access(Action::Store)),
            _ if self.options.is_lockstep => Some(access(Action::Load)),
            _ => Some(access(Action::Poll)),
        }))
    }

    fn run_custom(&mut self, core: CoreId, instruction: &Instruction) -> Result<Arrival, Trouble> {
        let custom = self.extension.and_then(|extension| extension.instruction(instruction.class()));
        let (custom, hart) =
            (custom.ok_or(Trouble::Illegal(instruction.immediate as u32))?, &mut self.threads[core].hart);
        let sources = [instruction.rs1, instruction.rs2, instruction.rs3].map(|source| RegisterBits(hart.get(source)));
        hart.set(instruction.rd, (custom.execute)(sources).0);
        Ok(Arrival::Done(None))
    }

    /// Does what an instruction has waited for its turn to do.
    fn perform(&mut self, core: CoreId, instruction: &Instruction) -> Result<(), Trouble> {
        let (nanoseconds, hart) = (self.nanoseconds(), &mut self.threads[core].hart);
        match instruction.op {
            Op::Special(Special::LoadReserved | Special::StoreConditional | Special::Amo(_)) => {
                hart.perform_atomic(instruction, &mut self.memory)?
            }
            Op::Special(Special::Fence) => {}
            Op::Special(Special::FenceI) => self.executors.forget_code(),
            Op::Special(Special::Ecall) => self.system_call(core)?,
            Op::Special(Special::ReadCycle) => hart.set(instruction.rd, self.now),
            Op::Special(Special::ReadTime) => hart.set(instruction.rd, nanoseconds),
            Op::Special(Special::ReadInstret) => hart.set(instruction.rd, hart.retired - 1),
            Op::Special(Special::Tilesim(service)) => return self.perform_service(core, service, instruction),
            Op::Special(_) => {
                self.return_from_launch(core);
                return Ok(());
            }
            _ => hart.perform_access(instruction, &mut self.memory)?,
        }
        self.threads[core].hart.pc += u64::from(instruction.length);
        Ok(())
    }

    /// The time on the guest's clocks.
    pub(super) fn nanoseconds(&self) -> u64 {
        self.now / self.clock_mhz * 1000 + self.now % self.clock_mhz * 1000 / self.clock_mhz
    }
}
