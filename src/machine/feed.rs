//! Carries steps from execution to timing, a chunk per core at a time, so that memory does not grow with the run.
//!
//! Timing sends an order for the cores that are running low, and execution fills it. On two threads one order is
//! always being filled while the previous one is timed.

use std::collections::VecDeque;

use super::level::Page;
use super::pricing::{Pricer, Totals};
use super::recording::Tape;
use super::step::Step;
use crate::program::{CoreId, Execution, Op, OpSink};

/// Steps in a full order: enough to make a hand-over cheap, and few enough to stay in the host's caches.
const STEPS_PER_ORDER: usize = 1 << 17;
/// A core whose stock would fill this many chunks orders no more. Short chunks must not count as full: an LCP that is
/// left out of an order holds up the execution of its GPEs.
const CHUNKS_IN_STOCK: usize = 2;

/// By core: a buffer to fill, if the core needs one.
pub type Order = Vec<Option<Vec<Step>>>;

fn chunk_size(cores: usize) -> usize {
    STEPS_PER_ORDER / cores.max(4)
}

/// Execution's end.
pub struct Producer<'a> {
    pricer: Pricer<'a>,
    /// Gets a copy of every step, until it is full.
    pub(super) tape: Option<Tape>,
    chunk_size: usize,
    order: Order,
}

impl<'a> Producer<'a> {
    pub fn new(pricer: Pricer<'a>, cores: usize) -> Self {
        Self { pricer, tape: None, chunk_size: chunk_size(cores), order: Order::new() }
    }

    /// Runs `time`, and fills its orders from `execution`.
    ///
    /// A kernel's futures must stay on this thread, so where there is a second one the timing moves there.
    pub fn serve<T: Send>(
        &mut self,
        execution: &mut dyn Execution,
        time: impl FnOnce(&mut dyn Supplier) -> T + Send,
    ) -> T {
        // A thread of the pool is one of several that are busy already.
        if rayon::current_thread_index().is_some() || rayon::current_num_threads() == 1 {
            return time(&mut Inline { producer: self, execution, order: Vec::new() });
        }
        std::thread::scope(|scope| {
            let (orders, incoming) = crossbeam::channel::bounded(1);
            let (outgoing, filled) = crossbeam::channel::bounded(1);
            let timing = scope.spawn(move || time(&mut Remote { orders, filled }));
            for order in incoming {
                // Timing ends without waiting for its last order.
                outgoing.send(self.fill(order, execution)).ok();
            }
            timing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    pub(super) fn finish(self) -> (Option<Tape>, Totals) {
        (self.tape, self.pricer.finish())
    }

    fn fill(&mut self, order: Order, execution: &mut dyn Execution) -> Order {
        self.order = order;
        execution.advance(self);
        self.tape.take_if(|tape| tape.add(&self.order).is_none());
        std::mem::take(&mut self.order)
    }
}

impl OpSink for Producer<'_> {
    fn wants(&self, core: CoreId) -> bool {
        self.order[core].as_ref().is_some_and(|steps| steps.len() < self.chunk_size)
    }

    fn take(&mut self, core: CoreId, ops: &[Op], ended: bool) {
        let steps = self.order[core].as_mut().expect("only wanted cores run");
        self.pricer.price(core, ops, ended, steps);
    }
}

/// Gets orders filled.
pub trait Supplier {
    /// Starts on `order`.
    fn send(&mut self, order: Order);
    /// Waits for the order that was sent last.
    fn receive(&mut self) -> Option<Order>;
}

/// Fills an order on the timing thread, once it is needed.
struct Inline<'a, 'b> {
    producer: &'a mut Producer<'b>,
    execution: &'a mut dyn Execution,
    order: Order,
}

impl Supplier for Inline<'_, '_> {
    fn send(&mut self, order: Order) {
        self.order = order;
    }

    fn receive(&mut self) -> Option<Order> {
        Some(self.producer.fill(std::mem::take(&mut self.order), self.execution))
    }
}

/// Has another thread fill it meanwhile.
struct Remote {
    orders: crossbeam::channel::Sender<Order>,
    filled: crossbeam::channel::Receiver<Order>,
}

impl Supplier for Remote {
    fn send(&mut self, order: Order) {
        // If the other thread has gone, `receive` says so.
        self.orders.send(order).ok();
    }

    fn receive(&mut self) -> Option<Order> {
        self.filled.recv().ok()
    }
}

/// Where a core stands in its steps.
#[derive(Clone)]
#[repr(align(64))]
pub struct Cursor {
    /// What it does next.
    pub step: Step,
    steps: Vec<Step>,
    /// The place of the step after that.
    next: usize,
    /// The notes of its L1, kept here so that a hit needs nothing else of the core.
    pub page: Page,
}

impl Cursor {
    /// The step after its own, unless the chunk ends there.
    #[inline(always)]
    pub fn peek(&self) -> Option<Step> {
        self.steps.get(self.next).copied()
    }

    /// Moves on to the step that [`peek`](Self::peek) gave.
    #[inline(always)]
    pub fn skip_to(&mut self, step: Step) {
        self.step = step;
        self.next += 1;
    }
}

/// Timing's end.
pub struct Feed<'a> {
    supplier: &'a mut dyn Supplier,
    /// One for each seat of the calendar. Those past the last core stay empty.
    pub cursors: Vec<Cursor>,
    /// Once all cores have ended: the steps that they went past by [`Cursor::skip_to`] alone.
    pub skipped: u64,
    stock: Vec<VecDeque<Vec<Step>>>,
    spare: Vec<Vec<Step>>,
}

impl<'a> Feed<'a> {
    pub fn new(supplier: &'a mut dyn Supplier, cores: usize, seats: usize) -> Self {
        supplier.send(vec![Some(Vec::new()); cores]);
        let cursors = vec![Cursor { step: Step::default(), steps: Vec::new(), next: 0, page: Page::NONE }; seats];
        Self { supplier, cursors, skipped: 0, stock: vec![VecDeque::new(); cores], spare: Vec::new() }
    }

    /// Moves `core` to its next step, and returns that.
    #[inline(always)]
    pub fn advance(&mut self, core: CoreId) -> Step {
        self.skipped = self.skipped.wrapping_sub(1);
        let step = self.cursors[core].peek().unwrap_or_else(|| self.refill(core));
        self.cursors[core].skip_to(step);
        step
    }

    /// The next chunk can always be had: whatever the core waited for has been timed, and so has been executed.
    #[cold]
    fn refill(&mut self, core: CoreId) -> Step {
        while self.stock[core].is_empty() {
            self.restock();
        }
        let cursor = &mut self.cursors[core];
        let mut spent = std::mem::replace(&mut cursor.steps, self.stock[core].pop_front().unwrap_or_default());
        spent.clear();
        self.spare.push(spent);
        self.skipped = self.skipped.wrapping_add(cursor.steps.len() as u64);
        cursor.next = 0;
        cursor.steps[0]
    }

    fn restock(&mut self) {
        // Execution stops early only when a kernel panics, and that panic is the one to show.
        let mut order = self.supplier.receive().unwrap_or_else(|| std::panic::resume_unwind(Box::new(())));
        let enough = CHUNKS_IN_STOCK * chunk_size(self.stock.len());
        for (slot, stock) in order.iter_mut().zip(&mut self.stock) {
            stock.extend(slot.take_if(|steps| !steps.is_empty()));
            if slot.is_none() && stock.iter().map(Vec::len).sum::<usize>() < enough {
                *slot = Some(self.spare.pop().unwrap_or_default());
            }
        }
        self.supplier.send(order);
    }
}
