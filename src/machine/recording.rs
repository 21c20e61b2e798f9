//! The steps of a whole job, kept so that other machines can time them without executing it again.

use super::feed::{Order, Supplier};
use super::pricing::Totals;
use super::step::Step;
use super::{Config, CoreConfig, Cycle, Machine, Prefetcher, target_of};
use crate::Result;
use crate::program::Target;

/// All that a job's steps depend on. Machines with equal terms can share a [`Recording`].
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub(crate) struct Terms(Target, CoreConfig, Cycle, u64);

impl Terms {
    pub fn of(config: &Config, gpes: usize) -> Self {
        Self(target_of(config, gpes), config.core, config.l1.hit_latency(), config.l1.degree_of(Prefetcher::Stride))
    }
}

pub(crate) struct Recording {
    terms: Terms,
    launches: Vec<(&'static str, Tape, Totals)>,
    steps_left: usize,
}

/// One launch's steps.
pub(super) struct Tape {
    /// By core, in the chunks in which they were made.
    chunks: Vec<Vec<Box<[Step]>>>,
    steps_left: usize,
}

impl Tape {
    /// Fails once the recording is too long.
    pub fn add(&mut self, order: &Order) -> Option<()> {
        for (chunks, steps) in self.chunks.iter_mut().zip(order) {
            if let Some(steps) = steps.as_deref().filter(|steps| !steps.is_empty()) {
                self.steps_left = self.steps_left.checked_sub(steps.len())?;
                chunks.push(steps.into());
            }
        }
        Some(())
    }
}

impl Recording {
    pub(super) fn blank_tape(&self) -> Tape {
        Tape { chunks: vec![Vec::new(); self.terms.0.cores()], steps_left: self.steps_left }
    }

    pub(super) fn with(mut self, phase: &'static str, tape: Tape, totals: Totals) -> Self {
        self.steps_left = tape.steps_left;
        self.launches.push((phase, tape, totals));
        self
    }
}

impl Machine {
    /// Records all launches from the first on, unless they have over `most_steps` or the modes change.
    pub(crate) fn start_recording(&mut self, most_steps: usize) {
        let terms = Terms::of(&self.config, self.target.gpes);
        self.recording = Some(Recording { terms, launches: Vec::new(), steps_left: most_steps });
    }

    pub(crate) fn take_recording(&mut self) -> Option<Recording> {
        self.recording.take()
    }

    /// Times what another machine recorded. Does nothing, and returns `false`, if that had other terms.
    pub(crate) fn play(&mut self, recording: &Recording) -> Result<bool> {
        let fits = recording.terms == Terms::of(&self.config, self.target.gpes);
        for (phase, tape, totals) in recording.launches.iter().filter(|_| fits) {
            let mut player =
                Player { chunks: tape.chunks.iter().map(|chunks| chunks.iter()).collect(), order: Order::new() };
            let timed = Self::interleave(&self.config, self.target, &mut self.hierarchy, None, self.now, &mut player)?;
            self.account(phase, timed.with(totals), totals.executed);
        }
        Ok(fits)
    }
}

struct Player<'a> {
    chunks: Vec<std::slice::Iter<'a, Box<[Step]>>>,
    order: Order,
}

impl Supplier for Player<'_> {
    fn send(&mut self, order: Order) {
        self.order = order;
    }

    fn receive(&mut self) -> Option<Order> {
        for (steps, chunks) in self.order.iter_mut().zip(&mut self.chunks) {
            steps.iter_mut().for_each(|steps| steps.extend_from_slice(chunks.next().map_or(&[], |chunk| chunk)));
        }
        Some(std::mem::take(&mut self.order))
    }
}
