//! Basic blocks as timing sees them, and the cycles that a core needs for one.

use super::Cycle;

/// What an instruction does, as far as timing and energy care.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Class {
    /// Integer addition, logic, a shift or a move.
    Int,
    /// Integer multiplication.
    IntMul,
    /// Integer division or remainder.
    IntDiv,
    /// Float addition or subtraction.
    FloatAdd,
    /// Float multiplication.
    FloatMul,
    /// A fused multiply-add.
    FloatMulAdd,
    /// Float division.
    FloatDiv,
    /// A square root.
    FloatSqrt,
    /// Float comparison, minimum or maximum.
    FloatCompare,
    /// A move or a conversion to or from a float register.
    FloatMove,
    /// Instruction 0 of the cores' [`Extension`](super::Extension).
    Custom0,
    /// Its instruction 1.
    Custom1,
    /// Its instruction 2.
    Custom2,
    /// Its instruction 3.
    Custom3,
    /// A conditional branch or a jump.
    Branch,
    /// In a trace: saves or restores a register on a stack that lies outside the caches.
    Spill,
    /// Reads memory.
    Load,
    /// Writes memory.
    Store,
    /// Reads and writes memory in one step.
    Atomic,
    /// A fence, a system call, or anything else that waits for the pipeline to empty.
    Fence,
    /// Reads or writes a word of the synchronisation scratchpad.
    Sync,
    /// Adds a word to a queue, once it has room.
    Push,
    /// Takes a word from a queue, once it has one.
    Pop,
    /// Waits for every other LCP.
    Barrier,
    /// Writes a line back to L2 if it is dirty in L1.
    Flush,
    /// Drops a line from L1, after writing it back if it is dirty.
    Invalidate,
    /// Copies a line into the scratchpad.
    CopyIn,
    /// Copies a line out of the scratchpad.
    CopyOut,
    /// Empties the scratchpad.
    Discard,
    /// In a foreign trace: a further load by the instruction before.
    ExtraLoad,
    /// In a foreign trace: a further store by the instruction before.
    ExtraStore,
    /// In a foreign trace: the part of the load before that lies in the next line.
    RestOfLoad,
    /// In a foreign trace: the part of the store before that lies in the next line.
    RestOfStore,
    /// In a foreign trace: one more word that the load before reads in its line. It costs energy and no time.
    WordOfLoad,
    /// In a foreign trace: one more word that the store before writes in its line.
    WordOfStore,
}

impl Class {
    pub(crate) const COUNT: usize = Self::WordOfStore as usize + 1;

    /// Whether it reaches outside its core, and so leaves a step.
    pub const fn has_effect(self) -> bool {
        self as usize >= Self::Load as usize
    }

    /// Whether its step goes to L1.
    pub fn uses_l1(self) -> bool {
        use Class::*;
        matches!(
            self,
            Load | Store
                | Atomic
                | ExtraLoad
                | ExtraStore
                | RestOfLoad
                | RestOfStore
                | Flush
                | Invalidate
                | CopyIn
                | CopyOut
        )
    }

    /// Whether it is an instruction of its own, and no part of the one before.
    pub fn is_instruction(self) -> bool {
        (self as usize) < Self::ExtraLoad as usize
    }
}

/// What the cores have run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Executed {
    by_class: [u64; Class::COUNT],
    /// The 32-bit words that loads moved beyond their first.
    pub extra_words_loaded: u64,
    /// The same for stores.
    pub extra_words_stored: u64,
}

impl Default for Executed {
    fn default() -> Self {
        Self { by_class: [0; _], extra_words_loaded: 0, extra_words_stored: 0 }
    }
}

impl Executed {
    /// Counts `times` runs of an instruction, whose access has `bytes`.
    #[inline(always)]
    pub fn add(&mut self, class: Class, bytes: u64, times: u64) {
        self.by_class[class as usize] += times;
        let extra_words = bytes.saturating_sub(1) / super::WORD as u64 * times;
        match class {
            Class::Load => self.extra_words_loaded += extra_words,
            Class::Store | Class::Atomic => self.extra_words_stored += extra_words,
            Class::WordOfLoad => self.extra_words_loaded += times,
            Class::WordOfStore => self.extra_words_stored += times,
            _ => {}
        }
    }

    /// How many were of any of `classes`.
    pub fn of(&self, classes: &[Class]) -> u64 {
        classes.iter().map(|&class| self.by_class[class as usize]).sum()
    }

    /// How many were instructions of their own.
    pub fn instructions(&self) -> u64 {
        self.by_class[..Class::ExtraLoad as usize].iter().sum()
    }
}

/// A register's number. All that matters is which are equal.
pub type Register = u16;

/// One instruction of a block.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Operation {
    /// What it does.
    pub class: Class,
    /// The registers that it waits for. That of an access's address comes first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reads: Vec<Register>,
    /// The register that it sets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub writes: Option<Register>,
    /// Whether it lies across a 4-byte boundary, which compressed code before it can bring about.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_misaligned: bool,
}

impl Operation {
    /// One that depends on nothing.
    pub fn new(class: Class) -> Self {
        Self { class, reads: Vec::new(), writes: None, is_misaligned: false }
    }
}

/// Stands for all that a pipeline is still busy with between two blocks. The default one is an empty pipeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PipelineState(pub u32);

/// The cycles of one instruction, if every access hits and every branch is predicted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OperationTiming {
    /// Those up to its step, if it has one, or else all.
    pub before: Cycle,
    /// Those after its step.
    pub after: Cycle,
    /// How many of both are spent waiting for L1's hit latency.
    pub l1: Cycle,
    /// Whether its access may start while the load before it is still under way.
    pub overlaps: bool,
    /// The cycles by which its access may be late without delaying the core.
    pub slack: Cycle,
}

impl OperationTiming {
    /// Its cycles that are not spent waiting for L1.
    pub fn compute(self) -> Cycle {
        self.before + self.after - self.l1
    }
}

/// The cycles of a block that starts from a given [`PipelineState`].
#[derive(Clone, Debug)]
pub struct BlockTiming {
    /// One for each of its instructions.
    pub operations: Vec<OperationTiming>,
    /// The state that it leaves where it falls through, and where its last instruction is a branch that is taken.
    pub exits: [PipelineState; 2],
}

/// A model of a core. Executors ask it once for each block and state, and keep the answer.
pub trait BlockTimer {
    /// Times straight-line `operations`.
    fn time(&mut self, state: PipelineState, operations: &[Operation]) -> BlockTiming;

    /// What the timing needs from execution.
    fn needs(&self) -> Needs;
}

/// What a [`BlockTimer`] needs from execution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Needs {
    /// A step for each load and store. An untimed run needs none.
    pub accesses: bool,
    /// Each branch, for a predictor.
    pub branches: bool,
    /// An access that straddles lines of this size takes a step for each.
    pub line_size: u64,
    /// No instruction takes more cycles than this, if its access hits.
    pub longest_instruction: Cycle,
    /// Timers with equal fingerprints give equal answers, so what one has timed serves the other.
    pub fingerprint: u64,
}
