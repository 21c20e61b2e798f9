//! The two core models: when each instruction of a block issues, if every access hits.

use crate::machine::step::Action;
use crate::machine::{Config, CoreModel, Cycle};
use crate::program::{Block, Class, Instruction, WORD};

/// What a pipeline is still busy with, in cycles from now. A simple core's is always empty.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Scoreboard {
    results: Vec<Awaited>,
    next_access: Cycle,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Awaited {
    register: &'static str,
    ready: Cycle,
    is_loaded: bool,
}

/// A step of a block, before its address is known.
#[derive(Clone, Copy)]
pub struct Template {
    pub lead: Cycle,
    /// From the element's address to this word's.
    pub offset: u32,
    /// From an address to its line.
    pub shift: u8,
    pub action: Action,
    pub class: Class,
}

/// What a block costs after a given scoreboard.
#[derive(Default)]
pub struct Price {
    pub steps: Box<[Template]>,
    /// The cycles after its last step.
    pub tail: Cycle,
    /// All its cycles, by cause.
    pub compute: Cycle,
    pub l1: Cycle,
}

impl Scoreboard {
    /// Runs `block`, whose last branch is `taken` or not.
    pub fn run(&mut self, block: &Block, taken: bool, config: &Config) -> Price {
        let (core, is_pipelined) = (config.core, config.core.model == CoreModel::Pipelined);
        let (mut price, mut steps, mut offset) = (Price::default(), Vec::new(), 0);
        for instruction @ &Instruction { class, .. } in block.instructions() {
            let action = action_of(class);
            let uses_l1 = matches!(action, Some(Action::Load | Action::Store | Action::Flush | Action::Invalidate));
            let uses_port = uses_l1 || class == Class::Spill;

            let (wait, is_for_l1) = self.wait_of(instruction, uses_port);
            self.spend(&mut price, wait, is_for_l1);
            self.spend(&mut price, if class.is_instruction() { core.instruction_cycles } else { 0 }, false);
            if let Some(action) = action {
                let shift = if uses_l1 { config.line_size.ilog2() as u8 } else { 0 };
                steps.push(Template { lead: std::mem::take(&mut price.tail), offset, shift, action, class });
                offset += if matches!(class, Class::Load | Class::Store) { WORD as u32 } else { 0 };
            }
            if is_pipelined {
                self.issue(instruction, uses_port, config);
            } else if uses_port {
                self.spend(&mut price, if uses_l1 { config.l1.hit_latency() } else { core.spill_latency }, uses_l1);
            }
        }
        if taken && is_pipelined && steps.is_empty() {
            self.spend(&mut price, core.taken_penalty, false);
        }
        Price { steps: steps.into(), ..price }
    }

    /// How long `instruction` must wait, and whether L1 is what it waits for.
    fn wait_of(&self, instruction: &Instruction, uses_port: bool) -> (Cycle, bool) {
        let inputs = self.results.iter().filter(|result| instruction.reads.contains(&result.register));
        let port = (if uses_port { self.next_access } else { 0 }, true);
        inputs.map(|result| (result.ready, result.is_loaded)).fold(port, Ord::max)
    }

    /// Notes what an instruction leaves behind. Its own cycles have passed.
    fn issue(&mut self, &Instruction { class, writes: register, .. }: &Instruction, uses_port: bool, config: &Config) {
        let core = config.core;
        let left_of = |latency: Cycle| latency.saturating_sub(core.instruction_cycles);
        if uses_port {
            self.next_access = left_of(core.access_interval);
        }
        let ready = match class {
            Class::Load => config.l1.hit_latency() + core.load_use_penalty,
            Class::Pop | Class::Sync => core.load_use_penalty,
            Class::FloatAdd | Class::FloatMul | Class::FloatCompare | Class::FloatMove => left_of(core.float_latency),
            Class::FloatDiv => left_of(core.divide_latency),
            Class::IntMul => left_of(core.multiply_latency),
            _ => 0,
        };
        self.results.retain(|result| result.register != register);
        if ready > 0 && !register.is_empty() {
            self.results.push(Awaited { register, ready, is_loaded: class == Class::Load });
        }
    }

    fn spend(&mut self, price: &mut Price, cycles: Cycle, is_for_l1: bool) {
        price.tail += cycles;
        *(if is_for_l1 { &mut price.l1 } else { &mut price.compute }) += cycles;
        self.next_access = self.next_access.saturating_sub(cycles);
        self.results.retain(|result| result.ready > cycles);
        self.results.iter_mut().for_each(|result| result.ready -= cycles);
    }
}

/// What is left of an instruction for timing to do, where L1 is a cache.
fn action_of(class: Class) -> Option<Action> {
    Some(match class {
        Class::Load | Class::ExtraLoad | Class::RestOfLoad | Class::CopyIn => Action::Load,
        Class::Store | Class::ExtraStore | Class::RestOfStore => Action::Store,
        Class::Flush | Class::CopyOut => Action::Flush,
        Class::Invalidate => Action::Invalidate,
        Class::Discard => Action::Compute,
        Class::Push => Action::Push,
        Class::Pop => Action::Pop,
        Class::Sync => Action::Sync,
        Class::Barrier => Action::Barrier,
        _ => return None,
    })
}
