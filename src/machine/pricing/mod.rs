//! Turns a core's operations into steps, in which only what other cores can delay is left to be timed.

mod book;
mod pipeline;
mod predictor;
mod route;
mod stamp;

use book::{Book, Entry};
use predictor::Predictor;
use route::{Route, Router};
use stamp::Sheet;

use super::step::{Action, Step, append};
use super::{Cause, Config, CoreModel, Cycle, Stalls};
use crate::program::{Class, CoreId, Launch, Op};

/// Prices one launch.
pub struct Pricer<'a> {
    config: &'a Config,
    book: Book,
    router: Router<'a>,
    cores: Vec<(Core, Route)>,
    sheet: Box<Sheet>,
    totals: Totals,
}

/// What the cores have run.
pub struct Totals {
    /// By class.
    pub executed: [u64; Class::COUNT],
    /// By core: the cycles that lie in the leads of its steps.
    pub stalls: Vec<Stalls>,
}

#[derive(Clone, Default)]
struct Core {
    /// The book's entry for its last operation.
    entry: u32,
    /// Cycles since its last step.
    lead: Cycle,
    predictor: Predictor,
    penalty: Cycle,
    /// Since the totals were last brought up to date: its uses of each entry, and the cycles lost to wrong guesses.
    uses: Vec<u64>,
    lost: Cycle,
}

impl<'a> Pricer<'a> {
    /// With `array_numbers`, one for each of the launch's allocations, steps say which array they touch.
    pub fn new(config: &'a Config, cores: usize, launch: Launch<'a>, array_numbers: Option<Vec<u8>>) -> Self {
        let penalty = if config.core.model == CoreModel::Pipelined { config.core.mispredict_penalty } else { 0 };
        Self {
            config,
            book: Book::new(),
            router: Router::new(config, launch, array_numbers),
            cores: vec![(Core { penalty, ..Core::default() }, Route::default()); cores],
            sheet: Box::new([Step::default(); _]),
            totals: Totals { executed: [0; _], stalls: vec![Stalls::default(); cores] },
        }
    }

    /// Appends the steps of `ops`, and an `End` if the core has `ended`.
    pub fn price(&mut self, id: CoreId, mut ops: &[Op], ended: bool, steps: &mut Vec<Step>) {
        self.keep_book_small();
        let Self { config, book, router, sheet, cores, .. } = self;
        let (core, route) = &mut cores[id];
        loop {
            if router.is_plain {
                let count = core.follow(&mut ops, book, |count, entry, lead, operand| {
                    entry.stamp.print(sheet, count, lead, operand)
                });
                steps.extend_from_slice(&sheet[..count]);
            }
            let Some(op) = ops.first() else { break };
            book.link(core.entry, op.block, op.operand == 1, config);
            let offered = if router.is_plain { 1 } else { ops.len() };
            let mut left = &ops[..offered];
            core.follow(&mut left, book, |_, entry, lead, operand| {
                router.append(route, entry, steps, lead, operand);
                Some(0)
            });
            ops = &ops[offered - left.len()..];
        }
        if ended {
            append(steps, core.lead, Action::End, 0, 0);
        }
    }

    pub fn finish(mut self) -> Totals {
        self.add_up();
        self.totals
    }

    /// Long latencies can make the cases countless, and each core counts its uses of each.
    fn keep_book_small(&mut self) {
        const MOST_COUNTS: usize = 1 << 22;
        if self.book.entries.len() > 2 * self.cores.len() + MOST_COUNTS / self.cores.len().max(64) {
            self.add_up();
            self.book.restart(self.cores.iter_mut().map(|(core, _)| &mut core.entry));
        }
    }

    fn add_up(&mut self) {
        let mut uses_by_all = vec![0; self.book.entries.len()];
        for ((core, _), stalls) in self.cores.iter_mut().zip(&mut self.totals.stalls) {
            stalls[Cause::Compute] += std::mem::take(&mut core.lost);
            for ((uses, Entry { price, .. }), by_all) in
                core.uses.drain(..).zip(&self.book.entries).zip(&mut uses_by_all)
            {
                stalls[Cause::Compute] += uses * price.compute;
                stalls[Cause::L1] += uses * price.l1;
                *by_all += uses;
            }
        }
        for (entry, uses) in self.book.entries.iter().zip(uses_by_all) {
            let instructions = entry.block.iter().flat_map(|block| block.instructions());
            instructions.for_each(|instruction| self.totals.executed[instruction.class as usize] += uses);
        }
    }
}

impl Core {
    /// Takes operations off `ops` for as long as the book's links lead to them and `emit` accepts them.
    ///
    /// `emit` gets each one that has steps, with the cycles before it and its operand, and carries a count along.
    #[inline(never)]
    fn follow(
        &mut self,
        ops: &mut &[Op],
        book: &Book,
        mut emit: impl FnMut(usize, &Entry, Cycle, u64) -> Option<usize>,
    ) -> usize {
        let entries = &book.entries[..];
        self.uses.resize(entries.len(), 0);
        let uses = &mut self.uses[..entries.len()];
        let (mut last, mut lead, mut count, mut left) = (&entries[self.entry as usize], self.lead, 0, ops.iter());
        while let Some(&Op { block, operand }) = left.as_slice().first() {
            let taken = operand == 1;
            let next = last.next[usize::from(taken)] as usize;
            let Some(entry) = entries.get(next).filter(|entry| entry.is_for(block)) else { break };
            if !entry.price.steps.is_empty() {
                let Some(new_count) = emit(count, entry, lead, operand) else { break };
                (count, lead) = (new_count, 0);
            } else if self.predictor.mispredicts(entry.site, taken) {
                lead += self.penalty;
                self.lost += self.penalty;
            }
            lead += entry.price.tail;
            uses[next] += 1;
            last = entry;
            left.next();
        }
        (self.entry, self.lead, *ops) =
            (entries.element_offset(last).unwrap_or_default() as u32, lead, left.as_slice());
        count
    }
}
