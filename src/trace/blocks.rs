//! Blocks as text, written much as [`blocks!`](crate::blocks) declares them: `NAME Load->x FloatAdd(x,y)->d Int*2`.

use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use crate::Result;
use crate::error::{mistake, require};
use crate::program::legacy::{Block, Class, Instruction};

const LONGEST_BLOCK: usize = 4096;

pub fn write(block: &Block) -> String {
    let word = |&Instruction { class, reads, writes, count }: &Instruction| {
        let reads = if reads.is_empty() { String::new() } else { format!("({})", reads.join(",")) };
        let writes = if writes.is_empty() { String::new() } else { format!("->{writes}") };
        format!(" {class:?}{reads}{writes}{}", if count == 1 { String::new() } else { format!("*{count}") })
    };
    block.name().to_string() + &block.declaration().iter().map(word).collect::<String>()
}

/// Operations refer to their block for as long as the program runs, so it is never freed.
pub fn read(text: &'static str) -> Result<&'static Block> {
    let mut words = text.split_whitespace();
    let name = words.next().ok_or_else(|| mistake!("a block needs a name"))?;
    let instructions = words.map(instruction).collect::<Result<Vec<_>>>()?;
    let length = instructions.iter().fold(0, |length: usize, instruction| length.saturating_add(instruction.count));
    require!(length <= LONGEST_BLOCK, "a block may have {LONGEST_BLOCK} instructions, not {length}");

    let block = Block::new(name, instructions.leak());
    let is_plain = |class: Class| !class.has_effect() || matches!(class, Class::Load | Class::Store);
    require!(
        length == 1 || block.declaration().iter().all(|instruction| is_plain(instruction.class)),
        "only loads and stores may share a block with other instructions"
    );
    Ok(Box::leak(Box::new(block)))
}

fn instruction(word: &'static str) -> Result<Instruction> {
    let (rest, count) = word.split_once('*').unwrap_or((word, "1"));
    let (rest, writes) = rest.split_once("->").unwrap_or((rest, ""));
    let (class, reads) = rest.strip_suffix(')').and_then(|rest| rest.split_once('(')).unwrap_or((rest, ""));
    let class = Class::deserialize(StrDeserializer::<Error>::new(class)).ok().filter(|class| class.is_instruction());
    let (class, count) = class.zip(count.parse().ok().filter(|&count| count > 0)).ok_or_else(|| {
        mistake!("`{word}` is no instruction; write one as Class(inputs)->output*repeats, as in FloatAdd(x,y)->d")
    })?;
    Ok(Instruction { class, reads: reads.split_terminator(',').collect::<Vec<_>>().leak(), writes, count })
}
