//! Main memory: channels behind a link, each timed by a [`MemoryModel`].

pub mod dram;
mod fixed;
mod model;

use dram::Dram;
pub(super) use fixed::Fixed;
pub use model::{MemoryModel, MemoryRequest, Replies};
use slab::Slab;

use super::divisor::Divisor;
use super::lookup::Line;
use super::{Config, MemoryCounts, MemoryKind};
use crate::program::{Cycle, NEVER};

/// All channels. `T` says who waits for an answer.
pub(super) struct Memory<T> {
    channels: Box<[Channel]>,
    link_latency: Cycle,
    /// By the request's `id`.
    waiters: Slab<Option<T>>,
    replies: Replies,
}

struct Channel {
    model: Box<dyn MemoryModel>,
    /// The earliest call of [`Memory::advance`] that has been asked for and is still to come.
    wakes_at: Cycle,
}

/// Asks for a call of [`Memory::advance`].
pub(super) struct Wake {
    pub channel: u16,
    pub due: Cycle,
}

impl<T> Memory<T> {
    pub fn new(config: &Config) -> Self {
        let model = || match &config.memory.model {
            MemoryKind::Registered(build) => build(config),
            MemoryKind::Dram(_, standard) => Box::new(Dram::new(standard, config.clock_mhz, config.line_size)),
        };
        let channel = |_| Channel { model: model(), wakes_at: NEVER };
        Self {
            channels: (0..config.memory.channels).map(channel).collect(),
            link_latency: config.memory.link_latency,
            waiters: Slab::new(),
            replies: Replies::default(),
        }
    }

    /// Sends a line's request to its channel.
    #[inline(always)]
    pub fn access(&mut self, line: Line, writes: bool, waiter: Option<T>, now: Cycle) -> Option<Wake> {
        *(if writes { &mut self.replies.counts.writes } else { &mut self.replies.counts.reads }) += 1;
        let (line, channel) = Divisor(self.channels.len() as u64).divide(line);
        let request = MemoryRequest { id: self.waiters.insert(waiter), line, writes };
        self.channels[channel as usize].model.access(request, now, &mut self.replies);
        self.next_wake(channel as u16, now)
    }

    /// Lets a channel catch up, as a [`Wake`] has asked.
    pub fn advance(&mut self, channel: u16, now: Cycle) -> Option<Wake> {
        let Channel { model, wakes_at } = &mut self.channels[usize::from(channel)];
        if *wakes_at == now {
            *wakes_at = NEVER;
            model.advance(now, &mut self.replies);
        }
        self.next_wake(channel, now)
    }

    #[inline(always)]
    fn next_wake(&mut self, channel: u16, now: Cycle) -> Option<Wake> {
        let Channel { model, wakes_at } = &mut self.channels[usize::from(channel)];
        let due = model.next_due().max(now);
        (due < *wakes_at).then(|| {
            *wakes_at = due;
            Wake { channel, due }
        })
    }

    /// Gives `deliver` each waiter that has been answered, with the cycle in which its answer reaches L2.
    #[inline(always)]
    pub fn collect(&mut self, mut deliver: impl FnMut(T, Cycle)) {
        for (id, cycle) in self.replies.answers.drain(..) {
            if let Some(waiter) = self.waiters.remove(id) {
                deliver(waiter, cycle + self.link_latency);
            }
        }
    }

    /// Writes `lines` while nothing else is under way, and returns when memory holds them and all earlier writes.
    pub fn drain(&mut self, lines: impl Iterator<Item = Line>, now: Cycle) -> Cycle {
        lines.for_each(|line| _ = self.access(line, true, None, now));
        let mut end = now;
        for Channel { model, wakes_at } in &mut self.channels {
            let mut now = now;
            while model.next_due() != NEVER {
                now = now.max(model.next_due());
                model.advance(now, &mut self.replies);
            }
            *wakes_at = NEVER;
            end = end.max(model.drain(now, &mut self.replies));
        }
        self.waiters.clear();
        self.replies.answers.drain(..).fold(end, |end, (_, cycle)| end.max(cycle + self.link_latency))
    }

    /// The traffic since the last call.
    pub fn take_counts(&mut self) -> MemoryCounts {
        std::mem::take(&mut self.replies.counts)
    }
}
