//! Static blocks: the instructions that a kernel says its statements compile to.

/// What an instruction does, as far as timing cares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Class {
    /// Integer addition, logic, a shift or a move.
    Int,
    /// Integer multiplication or division.
    IntMul,
    /// Float addition or subtraction.
    FloatAdd,
    /// Float multiplication.
    FloatMul,
    /// Float division.
    FloatDiv,
    /// Float comparison, minimum or maximum.
    FloatCompare,
    /// A move or a conversion to or from a float register.
    FloatMove,
    /// A conditional branch or a jump.
    Branch,
    /// Saves or restores a register on the stack, which lies outside the caches.
    Spill,
    /// Loads the next word of the element that the operation names.
    Load,
    /// Stores the next word of the element that the operation names.
    Store,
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

    /// Whether it reaches outside its core.
    pub(crate) const fn has_effect(self) -> bool {
        self as usize >= Self::Load as usize
    }

    /// Whether it is an instruction of its own, and no part of the one before.
    pub(crate) fn is_instruction(self) -> bool {
        (self as usize) < Self::ExtraLoad as usize
    }
}

/// `count` like instructions in a row. Register names say what depends on what, within a block and between blocks.
#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    /// What it does.
    pub class: Class,
    /// The registers it waits for. Those that were set long ago are left out.
    pub reads: &'static [&'static str],
    /// The register it sets, or `""` if nothing nearby waits for it.
    pub writes: &'static str,
    /// How many times it repeats.
    pub count: usize,
}

/// Straight-line code that touches one array element at most. Declare blocks with [`blocks!`](crate::blocks).
#[derive(Debug)]
pub struct Block {
    name: &'static str,
    instructions: &'static [Instruction],
    pub(super) loads: usize,
    pub(super) stores: usize,
    effect: Option<Class>,
}

impl Block {
    #[doc(hidden)]
    pub const fn new(name: &'static str, instructions: &'static [Instruction]) -> Self {
        let (mut loads, mut stores, mut effect, mut i) = (0, 0, None, 0);
        while i < instructions.len() {
            match instructions[i].class {
                Class::Load => loads += instructions[i].count,
                Class::Store => stores += instructions[i].count,
                _ => {}
            }
            if instructions[i].class.has_effect() {
                effect = Some(instructions[i].class);
            }
            i += 1;
        }
        Self { name, instructions, loads, stores, effect }
    }

    /// The class of what it does outside its core, if anything.
    pub(crate) fn effect(&self) -> Option<Class> {
        self.effect
    }

    /// Its instructions as they were declared.
    pub(crate) fn declaration(&self) -> &'static [Instruction] {
        self.instructions
    }

    /// The name it was declared under.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its instructions in order, with repeats spelled out.
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.instructions.iter().flat_map(|instruction| std::iter::repeat_n(instruction, instruction.count))
    }
}

/// Declares [`Block`]s. An instruction is `Class(inputs) -> output * repeats`, of which only the class is needed.
///
/// ```
/// tilesim::program::blocks! {
///     /// `sum += values[i] * values[i]`
///     ADD_SQUARE { Load -> v; FloatMul(v) -> v; FloatAdd(sum, v) -> sum }
///     NEXT { Int * 2; Branch }
/// }
/// assert_eq!(NEXT.instructions().count(), 3);
/// ```
#[macro_export]
macro_rules! blocks {
    ($($(#[$doc:meta])* $visibility:vis $name:ident {
        $($class:ident $(($($input:ident),*))? $(-> $output:ident)? $(* $count:literal)?);* $(;)?
    })*) => {$(
        $(#[$doc])*
        $visibility static $name: $crate::program::Block = $crate::program::Block::new(stringify!($name), &[$(
            $crate::program::Instruction {
                class: $crate::program::Class::$class,
                reads: &[$($(stringify!($input)),*)?],
                writes: concat!("" $(, stringify!($output))?),
                count: 1 $(* $count)?,
            }
        ),*]);
    )*};
}
