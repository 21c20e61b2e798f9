//! The instructions of `tilesim.h`.

use super::faults::Trouble;
use super::running::Arrival;
use super::{Pause, Process, State, Thread};
use crate::program::{Action, Allocation, Class, CoreId, Mode, Queue, Step, Wait, intern};
use crate::riscv::{ADDRESS_SPACE, Instruction, Service};

/// As `TILESIM_SYNC_WORDS`.
const SYNC_WORDS: usize = 1 << 16;
const LONGEST_NAME: usize = 200;
/// Of regions and of arrays. A program that makes more has put a counter in the name.
const MOST_NAMES: usize = 1000;

impl Process {
    pub(super) fn tell_fact(&mut self, core: CoreId, instruction: &Instruction) -> Arrival {
        let (topology, tile) = (self.topology, self.topology.tile_of(core));
        let fact = match instruction.immediate {
            0 => core,
            1 => tile,
            2 => topology.gpes,
            3 => topology.tiles(),
            4 => topology.gpes_of(tile).start,
            5 => topology.gpes_of(tile).end,
            6 => topology.line_size,
            7 => self.scratchpad_size(core),
            _ => topology.is_coherent().into(),
        };
        self.threads[core].hart.set(instruction.rd, fact as u64);
        Arrival::Done(None)
    }

    pub(super) fn arrive_at_service(
        &mut self,
        core: CoreId,
        service: Service,
        instruction: &Instruction,
    ) -> Result<Arrival, Trouble> {
        let [a, b] = self.operands(core, instruction);
        let (done, waits) = (
            |action, operand| Arrival::Done(Some(Step::new(action, operand))),
            |action, operand| Arrival::Waits(Some(Step::new(action, operand))),
        );
        let line = a & !(self.topology.line_size as u64 - 1);
        Ok(match service {
            Service::Push => {
                let queue = self.queue_of(core, a, true)?;
                self.queues[queue.0].push_back(b as u32);
                self.spinning.note_progress();
                done(Action::Push, queue.0 as u64)
            }
            Service::Pop => waits(Action::Pop, self.queue_of(core, a, false)?.0 as u64),
            Service::Barrier if core < self.topology.gpes => {
                return Err("calls tilesim_lcp_barrier, which is for LCPs; tilesim_barrier is for all cores".into());
            }
            Service::Barrier => waits(Action::Barrier, 0),
            Service::SyncLoad | Service::SyncStore | Service::SyncAdd if a >= SYNC_WORDS as u64 => {
                return Err(format!("uses word {a} of the synchronisation scratchpad, which has {SYNC_WORDS}").into());
            }
            Service::SyncLoad => waits(Action::SyncLoad, a),
            Service::SyncStore => waits(Action::SyncStore, a),
            Service::SyncAdd => waits(Action::SyncAdd, a),
            Service::Flush | Service::Invalidate | Service::CopyIn | Service::CopyOut if a >= ADDRESS_SPACE => {
                return Err(crate::riscv::Fault::Load(a).into());
            }
            Service::Flush => done(Action::Flush, line),
            Service::Invalidate => done(Action::Invalidate, line),
            Service::CopyIn => self.copy_in(core, line).map(|()| done(Action::CopyIn, line))?,
            Service::CopyOut => done(Action::CopyOut, line),
            Service::Discard => {
                self.threads[core].scratchpad.clear();
                done(Action::Discard, 0)
            }
            Service::Progress => {
                self.progress = Some((a as usize, b as usize));
                Arrival::Done(None)
            }
            Service::Launch | Service::SetModes | Service::BeginRegion | Service::EndRegion | Service::Name => {
                Arrival::Waits(None)
            }
        })
    }

    pub(super) fn perform_service(
        &mut self,
        core: CoreId,
        service: Service,
        instruction: &Instruction,
    ) -> Result<(), Trouble> {
        let [a, b] = self.operands(core, instruction);
        let mut result = 0;
        match service {
            Service::Pop => {
                let queue = self.queue_of(core, a, false)?;
                result = self.queues[queue.0].pop_front().expect("timing lets a pop end only after its push");
                self.spinning.note_progress();
            }
            Service::SyncLoad | Service::SyncStore | Service::SyncAdd => {
                self.sync_words.resize(self.sync_words.len().max(a as usize + 1), 0);
                result = self.sync_words[a as usize];
                if service != Service::SyncLoad {
                    self.sync_words[a as usize] =
                        (b as u32).wrapping_add(if service == Service::SyncAdd { result } else { 0 });
                }
                if self.sync_words[a as usize] != result {
                    self.spinning.note_progress();
                }
            }
            Service::Launch => {
                return self.require_one_thread("tilesim_launch").and_then(|()| self.launch_from(core, a));
            }
            Service::SetModes => {
                self.require_one_thread("tilesim_set_modes")?;
                let mode = |number: u64| {
                    [Mode::Shared, Mode::Private, Mode::Scratchpad, Mode::Coherent].get(number as usize).copied()
                };
                let (l1, l2) = mode(a).zip(mode(b)).ok_or("gives tilesim_set_modes a number that is no mode")?;
                if l2 == Mode::Scratchpad {
                    return Err("asks tilesim_set_modes for a scratchpad in L2, and only L1 can be one".into());
                }
                self.pause_for(Pause::Reconfigure(l1, l2));
            }
            Service::BeginRegion => {
                let name = self.read_name(a)?;
                self.pause_for(Pause::Phase(Some(name)));
            }
            Service::EndRegion if self.executable.features().has_regions => self.pause_for(Pause::Phase(None)),
            Service::Name => {
                let (name, [start, bytes]) = (self.read_name(a)?, self.memory.load_words(b)?);
                let addresses = start.min(ADDRESS_SPACE)..start.saturating_add(bytes).min(ADDRESS_SPACE);
                self.arrays.insert(Allocation::of_bytes(name, addresses));
            }
            _ => {}
        }
        let hart = &mut self.threads[core].hart;
        hart.set(instruction.rd, result as i32 as u64);
        hart.pc += u64::from(instruction.length);
        Ok(())
    }

    /// What `core` waits for, if it has come to a pop or to the barrier that another core must first come to.
    pub(super) fn wait_of(&self, core: CoreId) -> Option<Wait> {
        let is_at_barrier =
            |thread: &Thread| matches!(thread.state, State::Pending(at) if at.class() == Class::Barrier);
        match self.threads[core].state {
            State::Pending(instruction) if instruction.class() == Class::Pop => {
                let queue = self.queue_of(core, self.operands(core, &instruction)[0], false).ok()?;
                self.queues[queue.0].is_empty().then_some(Wait::Word(queue))
            }
            _ => (is_at_barrier(&self.threads[core]) && !self.threads[self.topology.gpes..].iter().all(is_at_barrier))
                .then_some(Wait::Barrier),
        }
    }

    fn operands(&self, core: CoreId, instruction: &Instruction) -> [u64; 2] {
        [instruction.rs1, instruction.rs2].map(|register| self.threads[core].hart.get(register))
    }

    /// The queue between `gpe` and its LCP that `core` pushes to, or pops from.
    fn queue_of(&self, core: CoreId, gpe: u64, pushes: bool) -> Result<Queue, Trouble> {
        let is_lcp = core >= self.topology.gpes;
        let own = if is_lcp { self.topology.gpes_of(self.topology.tile_of(core)) } else { core..core + 1 };
        if !own.contains(&(gpe as usize)) {
            let rule = if is_lcp {
                format!("its tile has the GPEs {} to {}", own.start, own.end - 1)
            } else {
                "a GPE can use only its own".into()
            };
            return Err(format!("uses a queue of GPE {gpe}, but {rule}").into());
        }
        Ok(if pushes == is_lcp { Queue::work(gpe as usize) } else { Queue::status(gpe as usize) })
    }

    fn scratchpad_size(&self, core: CoreId) -> usize {
        if core < self.topology.gpes { self.topology.scratchpad_size } else { 0 }
    }

    fn copy_in(&mut self, core: CoreId, line: u64) -> Result<(), Trouble> {
        let (size, lines) = (self.scratchpad_size(core), &mut self.threads[core].scratchpad);
        if size > 0 && lines.insert(line) && lines.len() * self.topology.line_size > size {
            return Err(format!(
                "copies more into its scratchpad than the {size} bytes that fit; call tilesim_discard first"
            )
            .into());
        }
        Ok(())
    }

    fn require_one_thread(&self, function: &str) -> Result<(), Trouble> {
        let is_alone = self.launch.is_none() && self.threads.iter().filter(|thread| thread.is_live()).count() == 1;
        if is_alone {
            Ok(())
        } else {
            Err(format!("calls {function} while other threads exist; join them first").into())
        }
    }

    fn read_name(&mut self, address: u64) -> Result<&'static str, Trouble> {
        let name =
            String::from_utf8_lossy(&self.memory.read_string(address, LONGEST_NAME)?).replace(char::is_control, " ");
        let names = &mut self.names;
        if !names.contains(&*name) && names.len() == MOST_NAMES {
            return Err(format!("uses more than {MOST_NAMES} names for regions and arrays").into());
        }
        let name = intern(&name);
        names.insert(name);
        Ok(name)
    }
}
