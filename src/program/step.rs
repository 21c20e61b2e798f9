//! Steps and branches: what is left of a core's instructions for timing to do.

use serde::{Deserialize, Serialize};

use super::{Cycle, OperationTiming};

/// Where an instruction is, in 24 bits: half its address in a program, and its block's number in a trace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "u32")]
pub struct Site(u32);

impl From<u32> for Site {
    fn from(number: u32) -> Self {
        Self::numbered(number.into())
    }
}

impl Site {
    const BITS: u32 = 24;

    /// The site of the instruction at `address`. Addresses 32 MiB apart share one.
    #[inline(always)]
    pub fn at(address: u64) -> Self {
        Self::numbered(address >> 1)
    }

    /// The site with the low bits of `number`.
    #[inline(always)]
    pub fn numbered(number: u64) -> Self {
        Self(number as u32 & ((1 << Self::BITS) - 1))
    }

    /// Of the addresses that share it, the one in the same 32 MiB as `other`.
    pub fn address_near(self, other: u64) -> u64 {
        (other >> (Self::BITS + 1) << Self::BITS | u64::from(self.0)) << 1
    }

    /// Its number, to index a table with.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

macro_rules! actions {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// What a [`Step`] does. Unless it says otherwise, the operand is an address.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Action { $($(#[$doc])* $name,)* }

        const ACTIONS: &[Action] = &[$(Action::$name),*];
    };
}

actions! {
    /// Reads memory.
    Load,
    /// Writes memory.
    Store,
    /// The part of the load before that lies in the next line.
    RestOfLoad,
    /// The part of the store before that lies in the next line.
    RestOfStore,
    /// A load that waits for another core's store, or a load-reserved.
    Poll,
    /// Reads and writes memory in one step, in L1.
    Atomic,
    /// Waits until the core's earlier accesses have ended. It has no operand.
    Fence,
    /// Writes a line back if it is dirty.
    Flush,
    /// Drops a line, after writing it back if it is dirty.
    Invalidate,
    /// Copies a line into the scratchpad.
    CopyIn,
    /// Copies a line out of the scratchpad.
    CopyOut,
    /// Empties the scratchpad. It has no operand.
    Discard,
    /// Adds a word to the queue with this number, once it has room.
    Push,
    /// Takes a word from the queue with this number, once it has one.
    Pop,
    /// Reads the word of the synchronisation scratchpad with this index.
    SyncLoad,
    /// Writes that word.
    SyncStore,
    /// Adds to that word, and reads it.
    SyncAdd,
    /// Waits for every other LCP. It has no operand.
    Barrier,
    /// Nothing but its delay. It stands between two delays whose sum is too long for one step.
    Delay,
    /// Ends a chunk: the core goes on with the next.
    Refill,
    /// Ends a chunk: the core waits until another wakes it, or until the cycle in the operand.
    Sleep,
    /// Ends a chunk: the core has nothing to do, unless another wakes it.
    End,
}

impl Action {
    /// Whether it is a load or a store of any kind.
    #[inline(always)]
    pub fn is_access(self) -> bool {
        self as u8 <= Self::Atomic as u8
    }

    /// Whether it uses a queue, the barrier or the synchronisation scratchpad.
    #[inline(always)]
    pub fn is_message(self) -> bool {
        (Self::Push as u8..=Self::Barrier as u8).contains(&(self as u8))
    }

    /// Whether what it does depends on other cores, so that its core cannot run on until timing has served it.
    #[inline(always)]
    pub fn ends_chunk(self) -> bool {
        matches!(self, Self::Poll | Self::Atomic) || self.is_message() && self != Self::Push
    }

    /// Whether it is an access that changes memory.
    #[inline(always)]
    pub fn writes(self) -> bool {
        matches!(self, Self::Store | Self::RestOfStore | Self::Atomic)
    }
}

/// What a core does once [`delay`](Self::delay) cycles have passed since its last step was served.
///
/// The delay holds all that no other core can change: instructions, hazards and the hit latency. Translated code writes
/// steps itself, so all but the operand is packed into one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Step {
    /// An address, or what the [`Action`] says.
    pub operand: u64,
    /// From the low end: the delay in 29 bits, the slack in 3, the site in 24, the overlap in 1, the size in 2, the action in 5.
    packed: u64,
}

impl Step {
    /// The longest delay that a step can hold. The rest of its bits is room for what branches add.
    pub const LONGEST_DELAY: Cycle = 1 << 28;

    /// A step with no delay, for an access of 4 bytes at site 0.
    pub fn new(action: Action, operand: u64) -> Self {
        Self { operand, packed: (action as u64) << 59 }.sized(4)
    }

    /// The same, by the instruction at `site`.
    pub fn at(self, site: Site) -> Self {
        Self { packed: self.packed & !(0xff_ffff << 32) | u64::from(site.0) << 32, ..self }
    }

    /// The same, for an access of `bytes`, rounded up to 1, 2, 4 or 8.
    pub fn sized(self, bytes: u64) -> Self {
        let size = bytes.min(8).next_power_of_two().ilog2();
        Self { packed: self.packed & !(3 << 57) | u64::from(size) << 57, ..self }
    }

    /// The same, where the access may start while the load before it is still under way.
    #[inline(always)]
    pub fn overlapping(self, overlaps: bool) -> Self {
        Self { packed: self.packed & !(1 << 56) | u64::from(overlaps) << 56, ..self }
    }

    /// The same, where the core does not notice if the access is late by up to `cycles`, or by 7 if they are more.
    #[inline(always)]
    pub fn with_slack(self, cycles: Cycle) -> Self {
        Self { packed: self.packed & !(7 << 29) | cycles.min(7) << 29, ..self }
    }

    /// The same, with the overlap and the slack of its instruction's `timing`.
    pub fn timed(self, timing: &OperationTiming) -> Self {
        self.overlapping(timing.overlaps).with_slack(timing.slack)
    }

    /// The same, on another operand.
    #[inline(always)]
    pub fn with_operand(self, operand: u64) -> Self {
        Self { operand, ..self }
    }

    /// The same, `cycles` later.
    #[inline(always)]
    pub fn delayed(self, cycles: Cycle) -> Self {
        Self { packed: self.packed + cycles, ..self }
    }

    /// What it does.
    #[inline(always)]
    pub fn action(self) -> Action {
        ACTIONS[(self.packed >> 59) as usize]
    }

    /// The cycles before it.
    #[inline(always)]
    pub fn delay(self) -> Cycle {
        self.packed & ((1 << 29) - 1)
    }

    /// The cycles by which it may be late without delaying the core.
    #[inline(always)]
    pub fn slack(self) -> Cycle {
        self.packed >> 29 & 7
    }

    /// The instruction that it belongs to.
    #[inline(always)]
    pub fn site(self) -> Site {
        Site::numbered(self.packed >> 32)
    }

    /// The bytes of an access.
    pub fn size(self) -> u64 {
        1 << (self.packed >> 57 & 3)
    }

    /// Whether it may start while the load before it is still under way.
    #[inline(always)]
    pub fn overlaps(self) -> bool {
        self.packed >> 56 & 1 == 1
    }

    /// 0 for a plain load, 1 for a plain store, and more for anything else.
    #[inline(always)]
    pub(crate) fn action_number(self) -> usize {
        (self.packed >> 59) as usize
    }

    /// The word after the operand. Adding to it adds to the delay.
    pub(crate) fn packed(self) -> u64 {
        self.packed
    }
}

/// What a [`Branch`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Transfer {
    /// A conditional branch fell through.
    NotTaken,
    /// A conditional branch was taken.
    Taken,
    /// A jump, to a fixed address or to one in a register.
    Jump,
    /// A jump that leaves a return address.
    Call,
    /// A jump to a return address.
    Return,
}

/// A branch or a jump that has run, for the branch predictor. Translated code writes these too.
///
/// From the low end: the transfer in 3 bits, the site in 24, the target's site in 21, and the next step's place in 16.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Branch(pub(crate) u64);

impl Branch {
    pub(crate) const TARGET_SHIFT: u32 = 27;
    pub(crate) const TARGET_MASK: u64 = (1 << 21) - 1;
    pub(crate) const STEP_SHIFT: u32 = 48;

    /// The branch at `site`, which leads to `target` if taken, and comes before step `next_step` of its chunk.
    #[inline(always)]
    pub fn new(transfer: Transfer, site: Site, target: Site, next_step: usize) -> Self {
        let target = u64::from(target.0) & Self::TARGET_MASK;
        Self(
            transfer as u64
                | u64::from(site.0) << 3
                | target << Self::TARGET_SHIFT
                | (next_step as u64) << Self::STEP_SHIFT,
        )
    }

    /// What it did.
    #[inline(always)]
    pub fn transfer(self) -> Transfer {
        match self.0 & 7 {
            0 => Transfer::NotTaken,
            1 => Transfer::Taken,
            2 => Transfer::Jump,
            3 => Transfer::Call,
            _ => Transfer::Return,
        }
    }

    /// Where it is.
    #[inline(always)]
    pub fn site(self) -> Site {
        Site::numbered(self.0 >> 3)
    }

    /// The low 21 bits of the site that it leads to.
    #[inline(always)]
    pub fn target(self) -> u32 {
        (self.0 >> Self::TARGET_SHIFT & Self::TARGET_MASK) as u32
    }

    /// The place in its chunk of the step that a misprediction delays.
    #[inline(always)]
    pub fn next_step(self) -> usize {
        (self.0 >> Self::STEP_SHIFT) as usize
    }
}
