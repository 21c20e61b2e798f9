//! Runs a kernel's cores in turns, ahead of their timing.
//!
//! Kernels have no data races and cannot read the clock, so any order of turns gives each core the same operations.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use super::{CoreId, Execution, OpSink, Probe, Queue, Topology, Wait};

/// What the cores of one launch have in common.
pub(super) struct Shared<'a, P> {
    pub target: Topology,
    pub progress: &'a dyn Fn(usize, usize),
    /// There is one probe, and the running core holds it.
    pub probe: Cell<P>,
    /// Unbounded here: a full queue changes when a push ends, never what is pushed.
    queues: RefCell<Vec<VecDeque<u32>>>,
    waits: Vec<Cell<Option<Wait>>>,
    ready: RefCell<VecDeque<CoreId>>,
    at_barrier: Cell<usize>,
}

impl<'a, P: Probe> Shared<'a, P> {
    pub fn new(target: Topology, progress: &'a dyn Fn(usize, usize)) -> Self {
        Self {
            target,
            progress,
            probe: Cell::default(),
            queues: RefCell::new(vec![VecDeque::new(); 2 * target.gpes]),
            waits: vec![Cell::new(None); target.cores()],
            ready: RefCell::new((0..target.cores()).collect()),
            at_barrier: Cell::new(0),
        }
    }

    pub fn wake(&self, core: CoreId) {
        self.waits[core].set(None);
        self.ready.borrow_mut().push_back(core);
    }

    pub fn block(&self, core: CoreId, wait: Wait) {
        self.waits[core].set(Some(wait));
    }

    pub fn push(&self, queue: Queue, word: u32, receiver: CoreId) {
        self.queues.borrow_mut()[queue.0].push_back(word);
        if self.waits[receiver].get() == Some(Wait::Word(queue)) {
            self.wake(receiver);
        }
    }

    pub fn pop(&self, queue: Queue) -> Option<u32> {
        self.queues.borrow_mut()[queue.0].pop_front()
    }

    pub fn arrive(&self, lcp: CoreId) {
        self.block(lcp, Wait::Barrier);
        self.at_barrier.update(|count| count + 1);
        if self.at_barrier.get() == self.target.tiles() {
            self.at_barrier.set(0);
            (self.target.gpes..self.target.cores()).for_each(|lcp| self.wake(lcp));
        }
    }

    pub fn waits(&self) -> impl Iterator<Item = (CoreId, Wait)> {
        self.waits.iter().enumerate().filter_map(|(core, wait)| Some((core, wait.get()?)))
    }
}

/// Ends the running core's turn.
pub(super) fn suspend() -> impl Future<Output = ()> {
    let mut resumed = false;
    std::future::poll_fn(move |_| if std::mem::replace(&mut resumed, true) { Poll::Ready(()) } else { Poll::Pending })
}

/// One future per core.
pub(super) struct Turns<'a, P, F> {
    pub shared: &'a Shared<'a, P>,
    pub cores: Vec<Pin<Box<F>>>,
}

impl<P: Probe, F: Future<Output = ()>> Execution for Turns<'_, P, F> {
    fn advance(&mut self, sink: &mut dyn OpSink) {
        let mut unwanted = VecDeque::new();
        let next_ready = || self.shared.ready.borrow_mut().pop_front();
        while let Some(core) = next_ready() {
            if !sink.wants(core) {
                unwanted.push_back(core);
                continue;
            }
            let ended = self.cores[core].as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready();
            let mut probe = self.shared.probe.take();
            sink.take(core, probe.ops(), ended);
            probe.clear();
            self.shared.probe.set(probe);
        }
        self.shared.ready.replace(unwanted);
    }
}
