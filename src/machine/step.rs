//! What passes from a core's execution to its timing.

use super::Cycle;

/// What a core does once [`lead`](Self::lead) cycles have passed since its last step was served.
///
/// The lead holds all that no other core can change: instructions, hazards and the hit latency. The parts are packed
/// into one word, so that pricing can fill in several steps at once.
#[derive(Clone, Copy, Debug, Default)]
pub struct Step(u64);

macro_rules! actions {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Action { $($(#[$doc])* $name,)* }

        const ACTIONS: [Action; 16] = [$(Action::$name),*];
    };
}

actions! {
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
    /// Work too long for a lead.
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

impl Step {
    #[inline(always)]
    pub fn new(lead: u16, action: Action, operand: u32, array: u8) -> Self {
        Self(u64::from(operand) | u64::from(lead) << 32 | u64::from(array) << 48 | (action as u64) << 56)
    }

    /// With more in its operand and its lead, neither of which may overflow.
    #[inline(always)]
    pub fn plus(self, operand: u64, lead: Cycle) -> Self {
        Self(self.0 + operand + (lead << 32))
    }

    /// The low half of the line, the queue, or the cycles of a `Compute`.
    #[inline(always)]
    pub fn operand(self) -> u32 {
        self.0 as u32
    }

    #[inline(always)]
    pub fn lead(self) -> Cycle {
        Cycle::from((self.0 >> 32) as u16)
    }

    /// For observers: the number of the array that it touches.
    pub fn array(self) -> u8 {
        (self.0 >> 48) as u8
    }

    #[inline(always)]
    pub fn action(self) -> Action {
        ACTIONS[(self.0 >> 56) as usize % ACTIONS.len()]
    }

    /// The operand of a plain load or store. That of any other step lies beyond every line that has a note.
    #[inline(always)]
    pub fn plain_line(self) -> u64 {
        self.0 & (!(Action::Store as u64) << 56 | u64::from(u32::MAX))
    }

    /// For a plain load 0, and for a plain store 1.
    #[inline(always)]
    pub fn writes(self) -> usize {
        (self.0 >> 56) as usize & 1
    }
}

/// Adds a step, with as many `Compute`s before it as its lead needs.
#[inline(always)]
pub fn append(steps: &mut Vec<Step>, lead: Cycle, action: Action, operand: u32, array: u8) {
    #[cold]
    fn split_off_long_work(steps: &mut Vec<Step>, mut lead: Cycle) -> u16 {
        while lead > 0 {
            let cycles = u32::try_from(lead).unwrap_or(u32::MAX);
            steps.push(Step::new(0, Action::Compute, cycles, 0));
            lead -= Cycle::from(cycles);
        }
        0
    }
    let lead = u16::try_from(lead).unwrap_or_else(|_| split_off_long_work(steps, lead));
    steps.push(Step::new(lead, action, operand, array));
}
