//! What passes from a core's execution to its timing.

use super::Cycle;

/// What a core does once `lead` cycles have passed since its last step was served.
///
/// The lead holds all that no other core can change: instructions, hazards and the hit latency.
#[derive(Clone, Copy, Debug)]
#[repr(align(8))]
pub struct Step {
    /// The low half of the line, the queue, or the cycles of a `Compute`.
    pub operand: u32,
    pub lead: u16,
    pub action: Action,
    /// For observers: the number of the array that it touches.
    pub array: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Load,
    Store,
    /// A load of something that is not in the scratchpad.
    FarLoad,
    FarStore,
    CopyOut,
    Flush,
    Invalidate,
    Prefetch,
    /// Sets the high half of the lines that follow.
    Region,
    /// The next access is the rest of the one before, in another line.
    Rest,
    Push,
    Pop,
    Sync,
    Barrier,
    /// Work too long for a `lead`.
    Compute,
    End,
}

impl Action {
    pub fn is_access(self) -> bool {
        matches!(self, Self::Load | Self::Store | Self::FarLoad | Self::FarStore)
    }

    pub fn writes(self) -> bool {
        matches!(self, Self::Store | Self::FarStore)
    }
}

/// Adds a step, with as many `Compute`s before it as its lead needs.
#[inline(always)]
pub fn append(steps: &mut Vec<Step>, lead: Cycle, action: Action, operand: u32, array: u8) {
    #[cold]
    fn split_off_long_work(steps: &mut Vec<Step>, mut lead: Cycle) -> u16 {
        while lead > 0 {
            let operand = u32::try_from(lead).unwrap_or(u32::MAX);
            steps.push(Step { operand, lead: 0, action: Action::Compute, array: 0 });
            lead -= Cycle::from(operand);
        }
        0
    }
    let lead = u16::try_from(lead).unwrap_or_else(|_| split_off_long_work(steps, lead));
    steps.push(Step { operand, lead, action, array });
}
