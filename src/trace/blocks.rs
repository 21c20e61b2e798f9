//! The blocks that our own format declares: JSON in version 2, and `NAME Load->x FloatAdd(x,y)->d Int*2` in version 1.

use std::sync::Arc;

use indexmap::IndexSet;
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use crate::Result;
use crate::error::{mistake, require};
use crate::program::{Action, Class, Operation, Register, Site, TracedInstruction, Transfer};

const LONGEST_BLOCK: usize = 4096;

/// The blocks of one trace, by number.
#[derive(Default)]
pub struct Blocks {
    pub all: Vec<Block>,
    /// Version 1 has names for registers, and no sites.
    registers: IndexSet<String>,
    sites: u64,
}

pub struct Block {
    pub instructions: Arc<[TracedInstruction]>,
    /// Those of its steps.
    pub actions: Vec<Action>,
}

impl Blocks {
    /// Reads a line's `text` after the word `block`.
    pub fn declare(&mut self, version: u32, text: &str) -> Result<()> {
        let (number, text) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        require!(number.parse() == Ok(self.all.len()), "blocks are numbered in order, and {} is next", self.all.len());
        let instructions = if version == 1 { self.read_words(text) } else { read_json(text) }?;
        let actions = instructions.iter().filter_map(|instruction| instruction.action).collect();
        self.all.push(Block { instructions: instructions.into(), actions });
        Ok(())
    }

    fn read_words(&mut self, text: &str) -> Result<Vec<TracedInstruction>> {
        let mut words = text.split_whitespace();
        words.next().ok_or_else(|| mistake!("a block needs a name"))?;
        let repeated = words.map(|word| self.read_word(word)).collect::<Result<Vec<_>>>()?;
        let length = repeated.iter().fold(0, |length: usize, &(_, count)| length.saturating_add(count));
        check_length(length)?;
        let is_plain = |class: Class| !class.has_effect() || matches!(class, Class::Load | Class::Store);
        require!(
            length == 1 || repeated.iter().all(|(operation, _)| is_plain(operation.class)),
            "only loads and stores may share a block with other instructions"
        );

        let operations = repeated.into_iter().flat_map(|(operation, count)| std::iter::repeat_n(operation, count));
        // With the size of a byte, an access touches the line of its address and no other.
        let instruction = |(operation, site)| TracedInstruction::new(Site::numbered(site), operation, Some(1));
        let mut instructions: Vec<_> = operations.zip(self.sites..).map(instruction).collect();
        self.sites += length as u64;
        // Only a block that has no operand can say whether its branch is taken.
        let has_steps = instructions.iter().any(|instruction| instruction.action.is_some());
        if let Some(last) = instructions.last_mut().filter(|last| !has_steps && last.operation.class == Class::Branch) {
            (last.transfer, last.target) = (Some(Transfer::Taken), Some(last.site));
        }
        Ok(instructions)
    }

    /// An operation, and how often it repeats.
    fn read_word(&mut self, word: &str) -> Result<(Operation, usize)> {
        let (rest, count) = word.split_once('*').unwrap_or((word, "1"));
        let (rest, writes) = rest.split_once("->").unwrap_or((rest, ""));
        let (class, reads) = rest.strip_suffix(')').and_then(|rest| rest.split_once('(')).unwrap_or((rest, ""));
        let class =
            Class::deserialize(StrDeserializer::<Error>::new(class)).ok().filter(|class| class.is_instruction());
        let (class, count) = class.zip(count.parse().ok().filter(|&count| count > 0)).ok_or_else(|| {
            mistake!("`{word}` is no instruction; write one as Class(inputs)->output*repeats, as in FloatAdd(x,y)->d")
        })?;
        let mut register = |name: &str| self.registers.insert_full(name.into()).0 as Register;
        let reads = reads.split_terminator(',').map(&mut register).collect();
        let writes = (!writes.is_empty()).then(|| register(writes));
        Ok((Operation { reads, writes, ..Operation::new(class) }, count))
    }
}

fn read_json(text: &str) -> Result<Vec<TracedInstruction>> {
    let instructions: Vec<TracedInstruction> =
        serde_json::from_str(text).map_err(|cause| mistake!("not a list of instructions: {cause}"))?;
    check_length(instructions.len())?;
    for instruction in &instructions {
        let class = instruction.operation.class;
        require!(instruction.is_consistent(), "an instruction of the class {class:?} has the wrong action");
        require!(matches!(instruction.size, None | Some(1 | 2 | 4 | 8)), "an access has 1, 2, 4 or 8 bytes");
    }
    Ok(instructions)
}

fn check_length(length: usize) -> Result<()> {
    require!(length <= LONGEST_BLOCK, "a block may have {LONGEST_BLOCK} instructions, not {length}");
    Ok(())
}
