//! Happens-before: what each core can know to have happened, through the queues and barriers that it has used.

use std::{collections::VecDeque, rc::Rc};

use crate::program::{CoreId, Topology};

/// A core's n-th operation, from 1. The default one stands for none, and comes before all others.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Event(u64);

impl Event {
    pub fn core(self) -> CoreId {
        self.0 as u16 as usize
    }

    fn tick(self) -> u64 {
        self.0 >> u16::BITS
    }
}

/// By core: its last operation that is known to have happened. A vector clock, copied only when it changes.
type Clock = Rc<Vec<u64>>;

/// An event, with all that comes before it.
#[derive(Clone)]
pub struct Moment {
    pub event: Event,
    clock: Clock,
}

impl Moment {
    pub fn follows(&self, earlier: Event) -> bool {
        earlier.tick()
            <= if earlier.core() == self.event.core() { self.event.tick() } else { self.clock[earlier.core()] }
    }

    fn learn(&mut self, from: &Self) {
        let clock = Rc::make_mut(&mut self.clock);
        clock.iter_mut().zip(from.clock.iter()).for_each(|(ours, &theirs)| *ours = theirs.max(*ours));
        clock[from.event.core()] = clock[from.event.core()].max(from.event.tick());
    }
}

/// A pop or a barrier is recorded before it blocks, so what it learns is known only at the core's next operation.
#[derive(Clone, Copy)]
enum Awaited {
    Word(usize),
    Barrier(usize),
}

pub struct Order {
    cores: Vec<Moment>,
    awaited: Vec<Option<Awaited>>,
    queues: Vec<VecDeque<Moment>>,
    /// All arrivals at the even and the odd meetings. No LCP gets two meetings ahead of another.
    barriers: [Moment; 2],
    meetings: Vec<usize>,
}

impl Order {
    pub fn new(target: Topology) -> Self {
        let clock = Rc::new(vec![0; target.cores()]);
        let start = |core: CoreId| Moment { event: Event(core as u64), clock: clock.clone() };
        Self {
            cores: (0..target.cores()).map(start).collect(),
            awaited: vec![None; target.cores()],
            queues: vec![VecDeque::new(); 2 * target.gpes],
            barriers: [start(0), start(0)],
            meetings: vec![0; target.cores()],
        }
    }

    /// Moves `core` to its next operation.
    #[inline(always)]
    pub fn step(&mut self, core: CoreId) -> &Moment {
        let now = &mut self.cores[core];
        match self.awaited[core].take() {
            Some(Awaited::Word(queue)) => self.queues[queue].pop_front().iter().for_each(|sent| now.learn(sent)),
            Some(Awaited::Barrier(parity)) => now.learn(&self.barriers[parity]),
            None => {}
        }
        now.event.0 += 1 << u16::BITS;
        now
    }

    pub fn push(&mut self, core: CoreId, queue: usize) {
        self.queues[queue].push_back(self.cores[core].clone());
    }

    pub fn pop(&mut self, core: CoreId, queue: usize) {
        self.awaited[core] = Some(Awaited::Word(queue));
    }

    pub fn meet(&mut self, core: CoreId) {
        self.meetings[core] += 1;
        let parity = self.meetings[core] % 2;
        self.barriers[parity].learn(&self.cores[core]);
        self.awaited[core] = Some(Awaited::Barrier(parity));
    }
}
