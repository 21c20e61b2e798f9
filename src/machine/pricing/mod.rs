//! Turns a core's operations into steps, in which only what other cores can delay is left to be timed.

mod book;
mod pipeline;
mod predictor;
mod route;

use book::Book;
use pipeline::Template;
use predictor::Predictor;
use route::{Route, Router};

use super::step::{Action, Step, append};
use super::{Cause, Config, CoreModel, Cycle, Stalls};
use crate::program::{Class, CoreId, Launch, Op};

/// Prices one launch.
pub struct Pricer<'a> {
    config: &'a Config,
    book: Book,
    cores: Vec<Core>,
    router: Option<Router<'a>>,
    routes: Vec<Route>,
}

#[derive(Clone, Default)]
struct Core {
    /// The book's entry for its last operation.
    entry: u32,
    /// Cycles since its last step.
    lead: Cycle,
    compute: Cycle,
    l1: Cycle,
    predictor: Predictor,
}

impl<'a> Pricer<'a> {
    /// With `array_numbers`, one for each of the launch's allocations, steps say which array they touch.
    pub fn new(config: &'a Config, cores: usize, launch: Launch<'a>, array_numbers: Option<Vec<u8>>) -> Self {
        let router = Router::if_needed(config, launch, array_numbers);
        let (cores, routes) = (vec![Core::default(); cores], vec![Route::default(); cores]);
        Self { config, book: Book::new(), cores, router, routes }
    }

    /// Appends the steps of `ops`, and an `End` if the core has `ended`.
    pub fn price(&mut self, id: CoreId, ops: &[Op], ended: bool, steps: &mut Vec<Step>) {
        self.book.prune(self.cores.iter_mut().map(|core| &mut core.entry));
        let (core, route) = (&mut self.cores[id], &mut self.routes[id]);
        match &self.router {
            None => core.run(ops, &mut self.book, self.config, steps, |steps, lead, _, step, address| {
                append(steps, lead, step.action, (address >> step.shift) as u32, 0);
            }),
            Some(router) => core.run(ops, &mut self.book, self.config, steps, |steps, lead, site, step, address| {
                router.append(route, steps, lead, site, step, address);
            }),
        }
        if ended {
            append(steps, core.lead, Action::End, 0, 0);
        }
    }

    /// The cycles of `core` that lie in the leads of its steps.
    pub fn stalls(&self, core: CoreId) -> Stalls {
        let mut stalls = Stalls::default();
        stalls[Cause::Compute] = self.cores[core].compute;
        stalls[Cause::L1] = self.cores[core].l1;
        stalls
    }

    /// How many instructions of each class all cores have run.
    pub fn executed(&self) -> [u64; Class::COUNT] {
        self.book.executed()
    }
}

impl Core {
    /// `emit` gets each step's lead, site, template and address.
    #[inline(never)]
    fn run(
        &mut self,
        ops: &[Op],
        book: &mut Book,
        config: &Config,
        steps: &mut Vec<Step>,
        mut emit: impl FnMut(&mut Vec<Step>, Cycle, usize, &Template, u64),
    ) {
        let penalty = if config.core.model == CoreModel::Pipelined { config.core.mispredict_penalty } else { 0 };
        let Self { entry: mut at, mut lead, mut compute, mut l1, .. } = *self;
        let mut entries = &mut book.entries[..];
        let mut links = entries[at as usize].next;
        for &Op { block, operand } in ops {
            let taken = operand == 1;
            let mut next = if taken { links[1] } else { links[0] };
            while !entries[next as usize].block.is_some_and(|known| std::ptr::eq(known, block)) {
                book.link(at, block, taken, config);
                entries = &mut book.entries[..];
                next = entries[at as usize].next[usize::from(taken)];
            }
            let entry = &mut entries[next as usize];
            (at, links) = (next, entry.next);
            entry.uses += 1;

            for step in &entry.price.steps {
                emit(steps, std::mem::take(&mut lead) + step.lead, entry.site, step, operand + u64::from(step.offset));
            }
            if entry.price.steps.is_empty() && self.predictor.mispredicts(entry.site, taken) {
                lead += penalty;
                compute += penalty;
            }
            lead += entry.price.tail;
            compute += entry.price.compute;
            l1 += entry.price.l1;
        }
        (self.entry, self.lead, self.compute, self.l1) = (at, lead, compute, l1);
    }
}
