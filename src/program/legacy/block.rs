//! Static blocks: the instructions that a kernel says its statements compile to.

use super::Class;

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
/// tilesim::program::legacy::blocks! {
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
        $visibility static $name: $crate::program::legacy::Block = $crate::program::legacy::Block::new(stringify!($name), &[$(
            $crate::program::legacy::Instruction {
                class: $crate::program::legacy::Class::$class,
                reads: &[$($(stringify!($input)),*)?],
                writes: concat!("" $(, stringify!($output))?),
                count: 1 $(* $count)?,
            }
        ),*]);
    )*};
}
