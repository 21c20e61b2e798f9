//! The core model: turns operations into steps, in which only what other cores can delay is left to be timed.

use super::{Config, Cycle};
use crate::program::{Block, Class, Op, WORD};

/// What a core does once `lead` cycles of its own work have passed.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// The line, the queue, or the cycles of a `Compute`.
    pub operand: u32,
    pub lead: u16,
    pub action: Action,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Load,
    Store,
    Flush,
    Invalidate,
    Push,
    Pop,
    Sync,
    Barrier,
    /// Work too long for a `lead`.
    Compute,
    End,
}

/// A core's totals that do not depend on timing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub instructions: u64,
    pub compute: Cycle,
    pub accesses: u64,
    /// Cycles of work since the last step.
    lead: Cycle,
}

/// A block, worked out once for this machine.
#[derive(Clone, Default)]
struct Price {
    block: Option<&'static Block>,
    instructions: u64,
    compute: Cycle,
    accesses: u64,
    /// The cycles after its last step.
    tail: Cycle,
    steps: Box<[Template]>,
}

#[derive(Clone, Copy)]
struct Template {
    lead: Cycle,
    /// From the element's address to this word's.
    offset: u32,
    /// From an address to its line.
    shift: u8,
    action: Action,
}

const REMEMBERED_PRICES: usize = 512;

pub struct Pricer<'a> {
    config: &'a Config,
    /// Direct-mapped by the block's own address. A kernel's blocks lie side by side, and so do not collide.
    prices: Box<[Price; REMEMBERED_PRICES]>,
}

impl<'a> Pricer<'a> {
    pub fn new(config: &'a Config) -> Self {
        Self { config, prices: Box::new(std::array::from_fn(|_| Price::default())) }
    }

    /// Appends the steps of `ops`, and an `End` if the core has `ended`.
    pub fn price(&mut self, ops: &[Op], ended: bool, core: &mut Tally, steps: &mut Vec<Step>) {
        let mut tally = *core;
        for op in ops {
            let price = &mut self.prices[std::ptr::from_ref(op.block).addr() / size_of::<Block>() % REMEMBERED_PRICES];
            if !price.block.is_some_and(|block| std::ptr::eq(block, op.block)) {
                *price = Price::of(op.block, self.config);
            }
            for step in &price.steps {
                let line = (op.operand + u64::from(step.offset)) >> step.shift;
                append(steps, std::mem::take(&mut tally.lead) + step.lead, step.action, line as u32);
            }
            tally.lead += price.tail;
            tally.instructions += price.instructions;
            tally.compute += price.compute;
            tally.accesses += price.accesses;
        }
        if ended {
            append(steps, tally.lead, Action::End, 0);
        }
        *core = tally;
    }
}

#[inline(always)]
fn append(steps: &mut Vec<Step>, lead: Cycle, action: Action, operand: u32) {
    #[cold]
    fn split_off_long_work(steps: &mut Vec<Step>, mut lead: Cycle) -> u16 {
        while lead > 0 {
            let operand = u32::try_from(lead).unwrap_or(u32::MAX);
            steps.push(Step { operand, lead: 0, action: Action::Compute });
            lead -= Cycle::from(operand);
        }
        0
    }
    let lead = u16::try_from(lead).unwrap_or_else(|_| split_off_long_work(steps, lead));
    steps.push(Step { operand, lead, action });
}

impl Price {
    #[cold]
    fn of(block: &'static Block, config: &Config) -> Self {
        let mut price = Self { block: Some(block), ..Self::default() };
        let mut steps = Vec::new();
        for instruction in block.instructions() {
            let spill = if instruction.class == Class::Spill { config.core.spill_latency } else { 0 };
            price.instructions += 1;
            price.compute += config.core.instruction_cycles + spill;
            price.tail += config.core.instruction_cycles + spill;

            let line_shift = config.line_size.ilog2() as u8;
            let (action, shift) = match instruction.class {
                Class::Load => (Action::Load, line_shift),
                Class::Store => (Action::Store, line_shift),
                Class::Flush => (Action::Flush, line_shift),
                Class::Invalidate => (Action::Invalidate, line_shift),
                Class::Push => (Action::Push, 0),
                Class::Pop => (Action::Pop, 0),
                Class::Sync => (Action::Sync, 0),
                Class::Barrier => (Action::Barrier, 0),
                _ => continue,
            };
            let offset = (price.accesses as usize * WORD) as u32;
            steps.push(Template { lead: std::mem::take(&mut price.tail), offset, shift, action });
            price.accesses += u64::from(matches!(action, Action::Load | Action::Store));
        }
        Self { steps: steps.into(), ..price }
    }
}
