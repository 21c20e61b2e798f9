//! Gives the cores the chunks of a trace in our own format.

use super::reader::{Item, Reader};
use super::target::check_fit;
use crate::program::{
    Action, Arrays, BlockTimer, Chunk, CoreId, Cycle, Executed, Lowering, Source, Step, Timer, deadlock,
};
use crate::{Progress, Result};

/// A chunk with more steps, or more items, is split. A recorded one has far fewer.
const MOST_STEPS: usize = 1 << 15;
const MOST_ITEMS: usize = 1 << 16;

struct Playback<'a> {
    reader: Reader,
    /// One for each model of a core that has been used, with the current one last.
    lowerings: Vec<Lowering>,
    /// By core: how many chunks it has been given, and up to which one it has been woken.
    chunks: Vec<u64>,
    woken: Vec<u64>,
    progress: &'a dyn Progress,
}

pub fn replay(reader: Reader, timer: &mut dyn Timer, progress: &dyn Progress) -> Result<()> {
    let (topology, cores) = (timer.topology(), timer.topology().cores());
    topology.check_for_kernels()?;
    check_fit(reader.version, reader.target, topology).map_err(|error| reader.lines.error(error))?;
    let mut playback =
        Playback { reader, lowerings: Vec::new(), chunks: vec![0; cores], woken: vec![0; cores], progress };

    // A program's cores may wait on from one launch to the next. Those of version 1 may not.
    let mut waits = Vec::new();
    while (waits.is_empty() || playback.reader.version > 1)
        && let Some(phase) = playback.reader.next_launch(timer)?
    {
        playback.select(timer.block_timer(phase.is_some()));
        waits = timer.run(phase, &mut playback)?;
    }
    let mut waits: Vec<_> = waits.into_iter().map(|(core, wait)| (core, wait.describe(topology))).collect();
    if waits.is_empty() {
        waits.extend(playback.reader.unfinished_core().map(|core| (core, "another core to wake it".into())));
    }
    let line = |(core, what): &(CoreId, String)| format!("{} waits for {what}", topology.name_of(*core));
    if waits.is_empty() { Ok(()) } else { Err(deadlock("trace", waits.iter().map(line))) }
}

impl Playback<'_> {
    /// Starts a launch on the cores that `timer` models. They change with L1's mode, and where nothing is timed.
    fn select(&mut self, timer: Box<dyn BlockTimer>) {
        let known = self.lowerings.iter().position(|lowering| lowering.needs() == timer.needs());
        let mut lowering =
            known.map_or_else(|| Lowering::new(timer, self.chunks.len()), |known| self.lowerings.remove(known));
        lowering.empty_pipelines();
        self.lowerings.push(lowering);
    }

    /// Returns the chunk's last step.
    fn fill(&mut self, core: CoreId, chunk: &mut Chunk) -> Result<Step> {
        let (reader, lowering) = (&mut self.reader, self.lowerings.last_mut().expect("a launch selects one"));
        for _ in 0..MOST_ITEMS {
            match reader.next_item(core)? {
                Some(Item::Block { number, taken_to }) => {
                    while lowering.blocks() <= number as usize {
                        lowering.declare(reader.blocks.all[lowering.blocks()].instructions.clone());
                    }
                    lowering.lower(core, number as usize, || reader.next_operand(core), taken_to, chunk);
                }
                Some(Item::Wait(cycles)) => {
                    chunk.compute_cycles += cycles;
                    chunk.wait(cycles);
                }
                // On another machine, a core may be woken before it has come to where it sleeps.
                Some(Item::Wake { core: other, chunks }) => {
                    let other = other as usize;
                    self.woken[other] = self.woken[other].max(chunks);
                    chunk.wakes.extend((self.chunks[other] <= chunks).then_some(other));
                }
                Some(Item::Last(action, operand)) => {
                    self.chunks[core] += 1;
                    let is_woken = self.chunks[core] <= self.woken[core];
                    return Ok(if is_woken { Step::new(Action::Refill, 0) } else { Step::new(action, operand) });
                }
                Some(Item::Operand(_)) => unreachable!("a block takes all its operands"),
                None => return Ok(Step::new(Action::End, 0)),
            }
            if chunk.steps.len() >= MOST_STEPS {
                break;
            }
        }
        Ok(Step::new(Action::Refill, 0))
    }
}

impl Source for Playback<'_> {
    fn refill(&mut self, core: CoreId, _: Cycle, chunk: &mut Chunk) -> Result<()> {
        let last = self.fill(core, chunk)?;
        chunk.push(last);
        if core == 0 {
            self.reader.lines.report(self.progress);
        }
        Ok(())
    }

    fn take_executed(&mut self) -> Executed {
        self.lowerings.last_mut().map(Lowering::take_executed).unwrap_or_default()
    }

    fn arrays(&self) -> &Arrays {
        &self.reader.arrays
    }
}
